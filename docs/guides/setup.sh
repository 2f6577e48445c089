# Each guide starts by sourcing this file, in bash or zsh, from the root of the repository.

source .data/env.sh

# These are new each time, so that a guide can be pasted again: a value for keys and references, and a temporary folder.
run=$(date +%s)-$RANDOM
work=$(mktemp -d)

# get PATH [CURL OPTIONS] prints the answer to a GET.
get() {
  curl --silent --show-error "$SEKALI_URL$1" --header "Authorization: Bearer $SEKALI_API_KEY" "${@:2}"
}

# post PATH KEY FILTER [CURL OPTIONS] sends the JSON on its standard input, and sets $id to the id in the answer.
# It prints the status, and then what the jq filter takes from the answer, or the error.
# "(replayed)" means that the answer had the header Idempotent-Replayed: true.
post() {
  local reply headers fields
  reply=$(get "$1" --include --header "Idempotency-Key: $2" --header 'Content-Type: application/json' --data @- "${@:4}") || return
  headers=$(tr -d '\r' <<<"$reply" | sed -n 's/^HTTP[^ ]* //p; s/^Idempotent-Replayed: true/(replayed)/p' | paste -s -d ' ' -)
  fields=$(tail -n 1 <<<"$reply" | jq -cr '.id, if .code then "\(.code)\n  \(.detail)" else '"$3 end")
  id=$(head -n 1 <<<"$fields")
  printf '%s %s\n' "$headers" "$(tail -n +2 <<<"$fields")"
}

# open_account NAME opens an account in rupiah, and sets $id.
open_account() {
  post /v1/accounts "$1-$run" '{id, name}' <<<"{\"name\": \"$1\", \"currency\": \"IDR\"}"
}

# balances ID... prints the name and the balance of each account.
balances() {
  local account
  for account; do get "/v1/accounts/$account"; done | jq -r '"\(.name): \(.balance)"'
}
