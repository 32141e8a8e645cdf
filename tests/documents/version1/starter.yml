# Check this file with `checkyourself validate .checkyourself.yml`.
version: 1

# The mildest new finding that blocks a change: P0, P1, P2, P3 or never.
fail_on: P1

# What a review found on each of 20 surfaces. A scan fills the rows that are null.
coverage: .checkyourself/coverage.json

# exclude: ["third_party/**"]
# guards: [withWorkspace]
# rules:
#   no-error-tracking: "off"
# suppress:
#   - id: handler-no-auth
#     files: ["app/api/status/**"]
#     reason: Public status page
