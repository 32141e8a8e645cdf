from tests.support.agents import mcp_session
from tests.support.audit_loop import SAME_TIME, over_cli, run_loop
from tests.support.tokens import make_token


def test_the_loop_gives_equal_results_over_the_cli_and_both_handshakes(repo, tmp_path):
    repo.commit(
        {
            "package.json": '{"name": "shop", "dependencies": {"express": "4.21.0"}}',
            "src/config.js": f'export const token = "{make_token("github-pat")}";\n',
        }
    )

    def fix(batch):
        for item in batch:
            repo.write({item["location"]["path"]: "export const token = process.env.TOKEN;\n"})

    def loop(call):
        repo.git("restore", ".")
        return run_loop(call, "package.json", fix)

    steps = loop(over_cli(repo, tmp_path))
    assert steps["score"]["score"] == 49 < steps["rescore"]["score"]
    assert set(steps["next"]["finding_ids"]) <= {f["id"] for f in steps["diff"]["resolved"]}
    assert steps["gate"]["verdict"] == "pass" and steps["validate"]["valid"]

    versions = set()
    for mode in ("auto", "legacy"):
        with mcp_session(repo.path, repo.env | SAME_TIME, mode) as agent:
            versions.add(agent.client.protocol_version)
            assert loop(agent.full) == steps
    assert len(versions) == 2
