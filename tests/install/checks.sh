# shellcheck shell=bash
# What the tests of this folder share. Sourcing it moves to a scratch folder outside the checkout,
# which holds a copy of the examples.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
started=()
clean_up() {
  ((${#started[@]} == 0)) || kill "${started[@]}" || true
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT
unset "${!BRACKET_@}"
export no_proxy=127.0.0.1
cd "$scratch" || exit
cp -r "$checkout/examples" "$checkout/proto" .
export BRACKET_TOKEN_FILE=$scratch/token
head -c 24 /dev/urandom | base64 >token

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2} printed: $output"
  [[ $output == *"$1"* ]] || fail "${*:2} printed no '$1' in: $output"
  echo "ok: ${*:2}"
}

# start PHRASE COMMAND...: runs a server until the test ends, and sets `address` to what its log
# has after the phrase.
start() {
  local log
  log=$(mktemp -p "$scratch")
  "${@:2}" >"$log" 2>&1 &
  started+=($!)
  for _ in {1..600}; do
    address=$(grep -oP -m 1 "$1 \K[\d.]+:\d+" "$log") && return
    kill -0 $! || break
    sleep 0.05
  done
  fail "${*:2} did not start: $(<"$log")"
}

# start_bracketd PROGRAM [OPTION...]: sets `server`. It wants the token of BRACKET_TOKEN_FILE.
start_bracketd() {
  start 'gRPC on' "$@" --listen 127.0.0.1:0 --http 127.0.0.1:0
  server=$address
}

# build_example NAME [CMAKE_OPTION...]: into build-NAME.
build_example() {
  cmake -S "examples/$1" -B "build-$1" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    "${@:2}"
  ninja -C "build-$1" -j "$(nproc)"
}

# The posterior of sunny weather in weekend.xml, given outdoors, is 0.36 / 0.63.
check_service_example() {
  local symbols
  symbols=$(nm --demangle build-service/marginals_service)
  [[ $symbols == *bracket::Client::* && $symbols != *bracket::Solver* ]] ||
    fail "the client should link no solver code"
  start 'listening on' build-service/marginals_service "$server" examples/weekend.xml 0
  expect '"estimate":[0.571428' curl -sS "http://$address/marginals?Place=outdoors"
  expect 'HTTP/1.1 400' curl -sSi "http://$address/marginals?Place=nowhere"
}

# The best assignment of weekend.xml weighs 0.6 * 0.55 * 0.9.
check_solver_example() {
  expect $'Weather = cloudy\nPlace = indoors\nPastime = reading\nlog weight -1.21402' \
    build-solver/best_explanation examples/weekend.xml
}
