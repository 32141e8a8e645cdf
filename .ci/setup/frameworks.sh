# Real web frameworks, with which the tests compare the guards that the scan infers.
# They are kept outside the checkout and reused.
export CHECKYOURSELF_FRAMEWORKS=${CHECKYOURSELF_FRAMEWORKS:-/var/tmp/checkyourself-frameworks}

(
  mkdir -p "$CHECKYOURSELF_FRAMEWORKS"
  cd "$CHECKYOURSELF_FRAMEWORKS"
  exec 9>lock
  flock 9
  if [ ! -e node.done ] && command -v npm >/dev/null; then
    npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts --prefix . \
      express@5 express4@npm:express@4 hono@4 fastify@5 fastify-plugin@5
    touch node.done
  fi
  if [ ! -e python.done ]; then
    python3 -m venv python
    python/bin/pip install -q fastapi httpx flask "django>=5.1" "djangorestframework>=3.16"
    touch python.done
  fi
)
