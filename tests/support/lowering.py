"""Every node of a file's IR, deferred parts included."""

from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import class_at, expression_at, function_at, module_at


def nodes_of(project, path):
    module = module_at(project, path)
    waiting = [*module.hoisted, *module.body]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.parts
        if node.op is Op.LATER:
            waiting.append(expression_at(project, path, node.start, node.end))
        elif node.op is Op.CLASS:
            lowered = class_at(project, path, node.start, node.end)
            waiting += (*lowered.bases, *lowered.decorators, *lowered.body)
        elif node.op is Op.FUNCTION:
            lowered = function_at(project, path, node.start, node.end)
            waiting.append(lowered.body)
            for p in lowered.parameters:
                waiting += filter(None, (p.pattern, p.default, p.annotation, *p.decorators))
