"""Made-up advisories in the OSV format, and one small app in every lock format."""

import json
import zipfile


def record(id, name, *events, ecosystem="npm", severity="CRITICAL", **more):
    """`events` are versions, which introduce and fix the flaw in turn."""
    steps = [{("introduced", "fixed")[n % 2]: at} for n, at in enumerate(events or ["0"])]
    package = {"ecosystem": ecosystem, "name": name}
    return {
        "id": id,
        "modified": "2026-03-04T05:06:07Z",
        "summary": f"A flaw in {name}",
        "affected": [{"package": package, "ranges": [{"type": "ECOSYSTEM", "events": steps}]}],
        "database_specific": {"severity": severity},
    } | more


def write_zip(path, *records):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for one in records:
            archive.writestr(f"{one['id']}.json", json.dumps(one, indent=2))
    return str(path)


def npm_app(dev=(), **versions):
    """A manifest and its lock. `dev` names the packages that only development needs."""
    groups = {"dependencies": {}, "devDependencies": {}}
    for name, version in versions.items():
        groups["devDependencies" if name in dev else "dependencies"][name] = f"^{version}"
    locked = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    lock = {"lockfileVersion": 3, "packages": {"": groups, **locked}}
    return {
        "package.json": json.dumps(groups, indent=2),
        "package-lock.json": json.dumps(lock, indent=2),
    }


# `server` needs `@kit/parse` 1.0.0. `lint`, for development, needs its version 2.0.0.
PACKAGE_JSON = '{"dependencies": {"server": "^4.0.0"}, "devDependencies": {"lint": "^9.0.0"}}'
NPM_LOCKS = {
    "npm 3": (
        "package-lock.json",
        """{"lockfileVersion": 3, "packages": {
  "": {"dependencies": {"server": "^4.0.0"}, "devDependencies": {"lint": "^9.0.0"}},
  "node_modules/@kit/parse": {"version": "1.0.0"},
  "node_modules/lint": {"version": "9.0.0", "dependencies": {"@kit/parse": "^2.0.0"}},
  "node_modules/lint/node_modules/@kit/parse": {"version": "2.0.0"},
  "node_modules/server": {"version": "4.1.0", "dependencies": {"@kit/parse": "^1.0.0"},
    "peerDependencies": {"lint": "*"}, "peerDependenciesMeta": {"lint": {"optional": true}}}
}}
""",
    ),
    "npm 1": (
        "npm-shrinkwrap.json",
        """{"lockfileVersion": 1, "dependencies": {
  "@kit/parse": {"version": "1.0.0"},
  "lint": {"version": "9.0.0", "requires": {"@kit/parse": "^2.0.0"},
    "dependencies": {"@kit/parse": {"version": "2.0.0"}}},
  "server": {"version": "4.1.0", "requires": {"@kit/parse": "^1.0.0"}}
}}
""",
    ),
    "pnpm 9": (
        "pnpm-lock.yaml",
        """lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      server:
        specifier: ^4.0.0
        version: 4.1.0(lint@9.0.0)
    devDependencies:
      lint:
        specifier: ^9.0.0
        version: 9.0.0
packages:
  '@kit/parse@1.0.0': {}
  '@kit/parse@2.0.0': {}
  lint@9.0.0: {}
  server@4.1.0:
    peerDependenciesMeta:
      lint:
        optional: true
snapshots:
  '@kit/parse@1.0.0': {}
  '@kit/parse@2.0.0': {}
  lint@9.0.0:
    dependencies:
      '@kit/parse': 2.0.0
  server@4.1.0(lint@9.0.0):
    dependencies:
      '@kit/parse': 1.0.0
    optionalDependencies:
      lint: 9.0.0
""",
    ),
    "pnpm 6": (
        "pnpm-lock.yaml",
        """lockfileVersion: '6.0'
dependencies:
  server: {specifier: ^4.0.0, version: 4.1.0}
devDependencies:
  lint: {specifier: ^9.0.0, version: 9.0.0}
packages:
  /@kit/parse@1.0.0: {dev: false}
  /@kit/parse@2.0.0: {dev: true}
  /lint@9.0.0: {dependencies: {'@kit/parse': 2.0.0}}
  /server@4.1.0: {dependencies: {'@kit/parse': 1.0.0}}
""",
    ),
    "pnpm 5": (
        "pnpm-lock.yaml",
        """lockfileVersion: 5.4
dependencies: {server: 4.1.0_react@18.0.0}
devDependencies: {lint: 9.0.0}
packages:
  /@kit/parse/1.0.0: {dev: false}
  /@kit/parse/2.0.0: {dev: true}
  /lint/9.0.0: {dependencies: {'@kit/parse': 2.0.0}}
  /server/4.1.0_react@18.0.0: {dependencies: {'@kit/parse': 1.0.0}}
""",
    ),
    "Yarn 1": (
        "yarn.lock",
        """# yarn lockfile v1

"@kit/parse@^1.0.0", "@kit/parse@~1.0.0":
  version "1.0.0"

"@kit/parse@^2.0.0":
  version "2.0.0"

lint@^9.0.0:
  version "9.0.0"
  dependencies:
    "@kit/parse" "^2.0.0"

server@^4.0.0:
  version "4.1.0"
  dependencies:
    "@kit/parse" "~1.0.0"
""",
    ),
    "Yarn 4": (
        "yarn.lock",
        """__metadata:
  version: 8
"@kit/parse@npm:^1.0.0, @kit/parse@npm:~1.0.0":
  version: 1.0.0
"@kit/parse@npm:^2.0.0":
  version: 2.0.0
"app@workspace:.":
  version: 0.0.0-use.local
"lint@npm:^9.0.0":
  version: 9.0.0
  dependencies:
    "@kit/parse": "npm:^2.0.0"
"server@npm:^4.0.0":
  version: 4.1.0
  dependencies:
    "@kit/parse": "npm:~1.0.0"
""",
    ),
    "Bun": (
        "bun.lock",
        """{
  "lockfileVersion": 1,
  "packages": {
    "@kit/parse": ["@kit/parse@1.0.0", "", {}, ""],
    "lint": ["lint@9.0.0", "", { "dependencies": { "@kit/parse": "^2.0.0" } }, ""],
    "lint/@kit/parse": ["@kit/parse@2.0.0", "", {}, ""],
    "server": ["server@4.1.0", "", { "dependencies": { "@kit/parse": "^1.0.0" },
      "peerDependencies": { "lint": "*" }, "optionalPeers": ["lint"] }, ""],
  }
}
""",
    ),
}
# `server` needs `kit-parse`, and `lint` is for development.
PYPROJECT = '[project]\ndependencies = ["Server>=4"]\n[dependency-groups]\ndev = ["lint"]\n'
PYTHON_LOCKS = {
    "uv": (
        "uv.lock",
        """version = 1
[[package]]
name = "app"
version = "0.1.0"
source = { virtual = "." }
dependencies = [{ name = "server", extra = ["fast"] }]
[package.dev-dependencies]
dev = [{ name = "lint" }]
[[package]]
name = "kit-parse"
version = "1.0.0"
[[package]]
name = "lint"
version = "9.0.0"
[[package]]
name = "server"
version = "4.1.0"
[package.optional-dependencies]
fast = [{ name = "kit-parse" }]
check = [{ name = "lint" }]
""",
    ),
    "Poetry 1": (
        "poetry.lock",
        """[[package]]
name = "Kit_Parse"
version = "1.0.0"
[[package]]
name = "lint"
version = "9.0.0"
[[package]]
name = "server"
version = "4.1.0"
[package.dependencies]
"kit.parse" = ">=1"
""",
    ),
    "Poetry 2": (
        "poetry.lock",
        """[[package]]
name = "kit-parse"
version = "1.0.0"
groups = ["main", "dev"]
[[package]]
name = "lint"
version = "9.0.0"
groups = ["dev"]
[[package]]
name = "server"
version = "4.1.0"
groups = ["main"]
""",
    ),
    "Pipenv": (
        "Pipfile.lock",
        """{"default": {"kit-parse": {"version": "==1.0.0"}, "server": {"version": "==4.1.0"}},
"develop": {"lint": {"version": "==9.0.0"}}}
""",
    ),
}
