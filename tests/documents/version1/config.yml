version: 1
fail_on: P2
exclude: ["third_party/**"]
rules:
  no-ci: off
  no-tests: P3
guards: [withWorkspace]
coverage: coverage.json
suppress:
  - id: handler-no-auth-76086881ba27
    reason: Emptied by the till each night
    status: accepted-risk
    expires: 2999-03-01
    reviewed_by: The team
    reviewed_at: 2026-09-01
  - id: env-file-committed-4a8d2220bd2f
    reason: Rotated
  - id: secret-fallback-4803a93b5f8a
    reason: Set at the host
    status: deferred
    paths: lib/
  - id: handler-no-auth
    files: ["app/api/demo/**"]
    reason: Made-up invoices
    status: not-applicable
