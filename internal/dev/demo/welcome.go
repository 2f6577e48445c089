package demo

import (
	"io"
	"text/template"
)

var welcome = template.Must(template.New("").Parse(`
Sekali is running at {{.URL}}

  API key    {{.APIKey}}
  Variables  source '{{.VariablesFile}}'
  Reference  {{.URL}}/docs
  Console    {{.ConsoleURL}}
{{- with .SandboxURL}}
  Sandbox    {{.}}/charges
{{- end}}
{{- with .DatabaseURLFile}}
  Database   export DATABASE_URL="$(cat '{{.}}')"
{{- end}}

Move Rp125.000 into the wallet. Paste this twice: the second answer is a replay.

curl -i {{.URL}}/v1/transfers \
  -H 'Authorization: Bearer {{.APIKey}}' \
  -H 'Idempotency-Key: first-transfer' \
  -H 'Content-Type: application/json' \
  -d '{"from_account_id": "{{.Bank}}", "to_account_id": "{{.Wallet}}", "amount": 125000, "currency": "IDR"}'

See that the money moved once.

curl {{.URL}}/v1/accounts/{{.Wallet}} \
  -H 'Authorization: Bearer {{.APIKey}}'
{{if .SandboxURL}}
Take a payment whose reply the provider loses. Sekali asks again, and charges once.

curl -i {{.URL}}/v1/payments \
  -H 'Authorization: Bearer {{.APIKey}}' \
  -H 'Idempotency-Key: first-payment' \
  -H 'Content-Type: application/json' \
  -d '{"account_id": "{{.Bank}}", "amount": 125000, "currency": "IDR", "payment_method": "pm_lost_reply"}'

With the same DATABASE_URL, "sekali payment recheck ID" and "sekali audit --provider" ask this sandbox.
{{end}}
The variables are SEKALI_URL, SEKALI_API_KEY, SEKALI_SANDBOX_URL and SEKALI_ACCOUNT.
The examples in the README and in docs/guides use them.

Ctrl-C stops it. The data and the key are kept.

`))

// Welcome prints how to use env, with requests that need no editing.
func (env *Env) Welcome(w io.Writer) error { return welcome.Execute(w, env) }
