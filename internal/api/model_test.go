package api_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const (
	modelAccounts, modelKeys, modelReferences, modelClients = 3, 100, 4, 8
	modelFunds                                              = 100
	cents                                                   = 100 // requests are in whole rupiah, and the model's books in minor units
)

type leg struct{ from, to, amount int }

// modelOp is one request. A read, a payment and a refund use only some of their one leg.
type modelOp struct {
	kind      string
	key       int
	legs      []leg
	reference int      // 0 is none
	split     leg      // of a capture, a payment or a refund, if it has an amount
	liable    *int     // the account that is liable for a payment
	target    *modelOp // the earlier request whose resource it acts on

	once     sync.Once
	answered chan struct{}
	id       string // of what it made
}

func (op *modelOp) setID(id string) {
	op.once.Do(func() { op.id = id; close(op.answered) })
}

// secondStep is the end of a refund or an expiry. Others can see the books between its two steps.
type secondStep struct{ *modelOp }

// resource is what has come of one key.
type resource struct {
	request *modelOp
	answer  string
	status  string             // "" if it was refused
	parts   [modelAccounts]int // what each account still has of a payment, or gives for a refund
	got     [modelAccounts]int // what each account got of a payment
}

// books is a ledger that does one thing at a time.
type books struct {
	balances, reserved, owed [modelAccounts]int
	frozen                   [modelAccounts]bool
	references               [modelReferences]bool
	resources                [modelKeys]resource
}

// step applies op, and reports whether these books would have answered got: an id, an error's code or an account's funds.
func (b *books) step(op *modelOp, got string) bool {
	switch own := b.resources[op.key]; {
	case op.kind == "read":
		account, rupiah := op.legs[0].from, money.Currency("IDR")
		return got == rupiah.Format(int64(b.balances[account]))+" "+rupiah.Format(int64(b.balances[account]-b.reserved[account]))+" "+rupiah.Format(int64(b.owed[account]))
	case own.request == op:
		return got == own.answer
	case own.request != nil:
		return got == "IDEMPOTENCY_KEY_REUSED"
	}
	before := *b
	code := b.apply(op, &b.resources[op.key])
	if code != "" {
		*b = before
	}
	b.resources[op.key].request, b.resources[op.key].answer = op, got
	return code == codeOf(got)
}

// codeOf returns an answer if it is an error's code, which is in capitals.
func codeOf(answer string) string {
	if answer == strings.ToUpper(answer) {
		return answer
	}
	return ""
}

// apply returns a refusal's code, or "". After a refusal its changes are thrown away.
func (b *books) apply(op *modelOp, own *resource) string {
	var target *resource
	if op.target != nil {
		if target = &b.resources[op.target.key]; target.status == "" && op.kind != "expiry" {
			return "NOT_FOUND"
		}
	}
	own.status = "open"
	switch l := op.legs[0]; op.kind {
	case "transfer", "transaction":
		if b.references[op.reference] {
			return "DUPLICATE_REFERENCE"
		}
		b.references[op.reference] = op.reference != 0
		return b.post(op.legs...)
	case "reversal":
		if target.status == "reversed" {
			return "ALREADY_REVERSED"
		}
		target.status = "reversed"
		var back []leg
		for _, l := range slices.Backward(op.target.legs) {
			back = append(back, leg{l.to, l.from, l.amount})
		}
		return b.post(back...)
	case "hold":
		return b.reserve(l.from, l.amount*cents)
	case "capture", "void":
		held := op.target.legs[0]
		if target.status != "open" {
			return "HOLD_NOT_OPEN"
		}
		target.status = "ended"
		if b.reserved[held.from] -= held.amount * cents; op.kind == "void" {
			return ""
		} else if l.amount > held.amount {
			return "CAPTURE_EXCEEDS_HOLD"
		}
		return b.post(leg{held.from, held.to, l.amount - op.split.amount}, leg{held.from, op.split.to, op.split.amount})
	case "expiry":
		if target.status == "open" {
			target.status = "due"
		}
	case "payment":
		own.parts[l.to] += (l.amount - op.split.amount) * cents
		own.parts[op.split.to] += op.split.amount * cents
		for account, part := range own.parts {
			b.balances[account] += part
		}
		own.got = own.parts
	case "refund":
		return b.refund(op, own, target)
	case "dispute":
		b.dispute(op, target)
	case "freeze", "thaw":
		b.frozen[l.from] = op.kind == "freeze"
	}
	return ""
}

func (b *books) reserve(account, amount int) string {
	if amount == 0 {
		return ""
	} else if b.frozen[account] {
		return "ACCOUNT_FROZEN"
	}
	if b.reserved[account] += amount; b.reserved[account] > b.balances[account] {
		return "INSUFFICIENT_FUNDS"
	}
	return ""
}

func (b *books) post(legs ...leg) string {
	for _, l := range legs {
		if b.frozen[l.from] {
			return "ACCOUNT_FROZEN"
		}
		b.balances[l.to] += l.amount * cents
		if b.balances[l.from] -= l.amount * cents; b.balances[l.from] < b.reserved[l.from] {
			return "INSUFFICIENT_FUNDS"
		}
	}
	return ""
}

func (b *books) refund(op *modelOp, own, payment *resource) (code string) {
	left, usual := sum(payment.parts), op.target.legs[0].to
	amount, parts := cmp.Or(op.legs[0].amount*cents, left), [modelAccounts]int{}
	switch {
	case left <= 0 || amount > left:
		return "REFUND_EXCEEDS_PAYMENT"
	case op.split.amount > 0:
		parts[usual], parts[op.split.to] = amount-op.split.amount*cents, op.split.amount*cents
	default:
		parts = apportion(amount, payment.parts)
	}
	for account, part := range parts {
		if payment.parts[account] -= part; part > 0 && payment.parts[account] < 0 {
			return "REFUND_EXCEEDS_PAYMENT"
		}
	}
	liable, share := b.liableShare(op.target, parts)
	parts[usual] -= share
	code = b.reserve(usual, parts[usual])
	for account, part := range parts {
		if account != usual {
			code = cmp.Or(code, b.reserve(account, part))
		}
	}
	own.parts = parts
	own.parts[liable] += share
	return cmp.Or(code, b.reserve(liable, share))
}

// dispute takes what each account can give, frozen or not. It owes the rest.
func (b *books) dispute(op *modelOp, payment *resource) {
	amount, has := op.legs[0].amount*cents, 0
	for _, part := range payment.parts {
		has += max(0, part)
	}
	parts, beyond := apportion(min(amount, has), payment.parts), apportion(max(0, amount-has), payment.got)
	for account := range parts {
		parts[account] += beyond[account]
		payment.parts[account] -= parts[account]
	}
	liable, share := b.liableShare(op.target, parts)
	parts[op.target.legs[0].to] -= share
	parts[liable] += share
	for account, part := range parts {
		given := min(part, b.balances[account]-b.reserved[account])
		b.balances[account] -= given
		b.owed[account] += part - given
	}
}

// liableShare returns a payment's liable account, and how much of the part of the payment's own it gives.
func (b *books) liableShare(payment *modelOp, parts [modelAccounts]int) (account, share int) {
	if usual := payment.legs[0].to; payment.liable != nil {
		return *payment.liable, max(0, parts[usual]-b.balances[usual]+b.reserved[usual])
	}
	return 0, 0
}

// apportion takes each rupiah from the account that is furthest below its exact share.
func apportion(amount int, weights [modelAccounts]int) (parts [modelAccounts]int) {
	for account := range weights {
		weights[account] = max(0, weights[account])
	}
	for range amount / cents {
		var behind [modelAccounts]int
		for account := range behind {
			behind[account] = weights[account]*amount - parts[account]*sum(weights)
		}
		parts[slices.Index(behind[:], slices.Max(behind[:]))] += cents
	}
	return parts
}

func sum(parts [modelAccounts]int) (total int) {
	for _, part := range parts {
		total += part
	}
	return total
}

// finish applies op's second step, and reports whether its first has been applied.
func (b *books) finish(op *modelOp) bool {
	switch own, target := &b.resources[op.key], &b.resources[op.target.key]; {
	case op.kind == "expiry" && target.status == "due":
		target.status = "ended"
		b.reserved[op.target.legs[0].from] -= op.target.legs[0].amount * cents
	case op.kind == "refund" && own.status == "open":
		own.status = "ended"
		for account, part := range own.parts {
			b.balances[account] -= part
			b.reserved[account] -= part
		}
	}
	return b.resources[op.key].request != nil
}

var model = porcupine.Model{
	Init: func() any {
		return books{balances: [...]int{modelFunds * cents, modelFunds * cents, modelFunds * cents}}
	},
	Step: func(state, input, answer any) (ok bool, _ any) {
		b := state.(books)
		if second, isSecond := input.(secondStep); isSecond {
			ok = b.finish(second.modelOp)
		} else {
			ok = b.step(input.(*modelOp), answer.(string))
		}
		return ok, b
	},
}

// drawOps returns random requests. Neighbours go to different clients, so they are concurrent.
func drawOps(random *rand.Rand, kinds []string) (ops []*modelOp) {
	actsOn := map[string]string{"reversal": "posting", "capture": "hold", "void": "hold", "expiry": "hold", "refund": "payment", "dispute": "payment", "release": "payment"}
	makes := map[string]string{"transfer": "posting", "transaction": "posting", "hold": "hold", "payment": "payment"}
	other := func(account int) int { return (account + 1 + random.IntN(modelAccounts-1)) % modelAccounts }
	drawLeg := func() leg {
		from := random.IntN(modelAccounts)
		return leg{from, other(from), 1 + random.IntN(modelFunds*2/3)}
	}
	draw := func(kind string, key int) *modelOp {
		return &modelOp{kind: kind, key: key, legs: []leg{drawLeg()}, answered: make(chan struct{})}
	}
	made := map[string][]*modelOp{}
	for key := range modelKeys {
		op := draw(kinds[random.IntN(len(kinds))], key)
		if kind, acts := actsOn[op.kind]; acts && len(made[kind]) == 0 {
			continue
		} else if acts { // one of the latest two, so that requests race for it
			op.target = made[kind][max(0, len(made[kind])-1-random.IntN(2))]
		}
		switch l := &op.legs[0]; op.kind {
		case "transfer":
			if op.reference = max(0, random.IntN(2*modelReferences)-modelReferences); random.IntN(5) == 0 {
				clash := draw("transfer", key) // another request under the same key
				clash.legs[0].amount = l.amount + 1
				ops = append(ops, op, clash)
				continue
			}
		case "transaction":
			op.legs = append(op.legs, drawLeg(), drawLeg())
		case "capture":
			l.amount = 1 + random.IntN(op.target.legs[0].amount*3/2)
			op.split = leg{to: other(op.target.legs[0].from), amount: random.IntN(l.amount + 1)}
		case "escrow":
			op.kind, op.liable, l.amount = "payment", new(other(l.to)), 10*l.amount
			fallthrough
		case "payment":
			op.split = leg{to: other(l.to), amount: random.IntN(l.amount + 1)}
		case "release": // it passes what a payment gave its account on to the liable one
			paid := op.target.legs[0]
			*l = leg{paid.to, *op.target.liable, max(1, paid.amount-op.target.split.amount)}
			op.kind, op.target = "transfer", nil
		case "dispute":
			l.amount = 1 + random.IntN(op.target.legs[0].amount)
		case "refund": // an amount of 0 is all that is left
			if l.amount = random.IntN(op.target.legs[0].amount/2 + 1); random.IntN(4) == 0 {
				op.split = leg{to: op.target.split.to, amount: random.IntN(l.amount + 1)}
			}
		}
		made[makes[op.kind]] = append(made[makes[op.kind]], op)
		if ops = append(ops, op); random.IntN(6) == 0 {
			ops = append(ops, op) // a duplicate
		}
	}
	return ops
}

// send makes a request on some accounts. target is the id that it acts on.
func (op *modelOp) send(c Client, accounts []string, target string) Response {
	key, l := fmt.Sprint(op.key), op.legs[0] // every tenant uses the same keys and references
	var members, transfers []string
	if op.reference != 0 {
		members = append(members, fmt.Sprintf(`"reference":"%d"`, op.reference))
	}
	if op.split.amount > 0 {
		members = append(members, Splits(Split(accounts[op.split.to], op.split.amount)))
	}
	if op.liable != nil {
		members = append(members, `"liable_account_id":"`+accounts[*op.liable]+`"`)
	}
	switch op.kind {
	case "freeze", "thaw":
		return c.Patch("/v1/accounts/"+accounts[l.from], key, fmt.Sprintf(`{"frozen":%t}`, op.kind == "freeze"))
	case "dispute":
		return c.Get("/v1/payments/" + target)
	case "transfer":
		return c.Transfer(key, accounts[l.from], accounts[l.to], l.amount, members...)
	case "transaction":
		for _, l := range op.legs {
			transfers = append(transfers, TransferBody(accounts[l.from], accounts[l.to], l.amount))
		}
		return c.Transact(key, transfers...)
	case "reversal":
		return c.Reverse(key, target)
	case "hold":
		return c.PlaceHold(key, accounts[l.from], accounts[l.to], l.amount, farFuture)
	case "capture":
		return c.Capture(key, target, append(members, fmt.Sprint(`"amount":`, l.amount))...)
	case "void":
		return c.Void(key, target)
	case "expiry":
		return c.Get("/v1/holds/" + target)
	case "payment":
		return c.Pay(key, accounts[l.to], l.amount, sandbox.MethodOK, members...)
	case "refund":
		if l.amount == 0 {
			return c.Post("/v1/refunds", key, `{"payment_id":"`+target+`"}`)
		}
		return c.Refund(key, target, l.amount, members...)
	}
	return c.Get("/v1/accounts/" + accounts[l.from])
}

// postDispute records a dispute as a notification would. It reports false if it must be tried again.
func postDispute(t *testing.T, w *World, payment string, op *modelOp) bool {
	paymentID := id.Payment.Parse(payment)
	tenant := Value[string](w.DB, "SELECT tenant_id FROM payments.payments WHERE id = $1", paymentID)
	_, err := w.PoolAs("run").Exec(t.Context(), "SELECT payments.post_adjustment(tenant_id, $2, 'dispute', $3, $4) FROM payments.tenants WHERE tenant_id = $1",
		tenant, paymentID, fmt.Sprint(op.key), op.legs[0].amount*cents)
	if err != nil {
		t.Log(err)
	}
	return err == nil
}

func TestConcurrentRequestsEqualSomeSerialOrder(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	instances := []*Instance{w.Start(provider.Use), w.Start(provider.Use)}
	worker := ledger.Background{Pool: instances[0].Pool} // beside the instances' own, so that nothing waits for their next round
	start, seen := time.Now(), map[string]bool{}

	run := func(c Client, accounts []string, op *modelOp) []porcupine.Operation {
		target := "none"
		if op.target != nil {
			<-op.target.answered
			target = cmp.Or(op.target.id, target)
		}
		called := time.Since(start)
		if op.kind == "expiry" {
			makeDue(w, target)
		}
		var r Response
		Eventually(t, "a final answer", func() bool {
			if op.kind == "expiry" {
				Must(t, worker.ExpireHolds(t.Context()))
			}
			if op.kind == "dispute" && !postDispute(t, w, target, op) {
				return false
			}
			r = op.send(c, accounts, target)
			return !slices.Contains([]int{202, 409, 503}, r.Status) && (op.kind != "expiry" || r.Field("status") != "held")
		})
		op.setID(r.ID())
		answer := r.ID() + r.Field("code")
		switch op.kind {
		case "read":
			answer = r.Field("balance") + " " + r.Field("available") + " " + r.Field("owed")
		case "expiry":
			answer = "done"
		}
		steps := []porcupine.Operation{{Input: op, Output: answer, Call: int64(called), Return: int64(time.Since(start))}}
		if op.kind == "refund" || op.kind == "expiry" {
			steps = append(steps, porcupine.Operation{Input: secondStep{op}, Call: steps[0].Call, Return: steps[0].Return})
		}
		return steps
	}

	const everything = "read read transfer transfer transaction reversal hold hold capture void expiry payment refund refund"
	const transfers = "read transfer transfer transfer transfer" // enough of them at once to commit in groups
	const trouble = "read read read transfer hold capture escrow escrow release release release refund refund refund dispute dispute freeze thaw thaw"
	kinds := []string{everything, everything, everything, everything, transfers, trouble, trouble, trouble, trouble, trouble}
	const racing = 8 // the later seeds have one client, so that the rarest cases do not depend on who wins a race
	// Each seed is a tenant. They run at once, so that their requests share groups.
	histories := Together(len(kinds), func(seed int) []porcupine.Operation {
		apiKey := w.Tenant(fmt.Sprint("seed", seed))
		var accounts []string // in the order of their ids, which breaks ties in rounding
		for range modelAccounts {
			accounts = append(accounts, instances[0].As(apiKey).Funded(modelFunds))
		}
		ops := drawOps(rand.New(rand.NewPCG(uint64(seed), 0)), strings.Fields(kinds[seed]))
		clients := modelClients
		if seed >= racing {
			clients = 1
		}
		history := slices.Concat(Together(clients, func(client int) (history []porcupine.Operation) {
			defer func() { // if this client ends the test, no other may be left waiting
				for i := client; i < len(ops); i += clients {
					ops[i].setID("")
				}
			}()
			for i := client; i < len(ops); i += clients {
				history = append(history, run(instances[client%2].As(apiKey), accounts, ops[i])...)
			}
			return history
		})...)
		for account := range accounts {
			history = append(history, run(instances[0].As(apiKey), accounts, &modelOp{kind: "read", legs: []leg{{from: account}}, answered: make(chan struct{})})...)
		}
		return history
	})
	for seed, history := range histories {
		var story strings.Builder
		for _, step := range history {
			if op, ok := step.Input.(*modelOp); ok {
				seen[op.kind+" "+codeOf(step.Output.(string))] = true
				fmt.Fprintf(&story, "%d-%d %p %+v: %s\n", step.Call, step.Return, op, op, step.Output)
			}
		}
		if !porcupine.CheckOperations(model, history) {
			t.Fatalf("seed %d: no serial order explains\n%s", seed, &story)
		}
	}
	for _, outcome := range []string{
		"transfer ", "transaction ", "reversal ", "hold ", "capture ", "void ", "payment ", "refund ", "transfer DUPLICATE_REFERENCE",
		"transaction INSUFFICIENT_FUNDS", "reversal ALREADY_REVERSED", "capture HOLD_NOT_OPEN", "refund REFUND_EXCEEDS_PAYMENT",
		"transfer ACCOUNT_FROZEN",
	} {
		Equal(t, "the run had a "+outcome, seen[outcome], true)
	}
	if !w.OnCitus() {
		Equal(t, "tenants shared a transaction", w.Count("(SELECT FROM payments.transfers GROUP BY xmin::text HAVING count(DISTINCT tenant_id) > 1) AS mixed") > 0, true)
	}
	for _, rows := range []string{"accounts WHERE owed > 0", "refunds WHERE liable_amount > 0", "adjustments WHERE liable_amount > 0"} {
		Equal(t, "the run had "+rows, w.Count("payments."+rows) > 0, true)
	}
	Equal(t, "a hold expired", w.Count("payments.holds WHERE status = 'expired'") > 0, true)
	Equal(t, "a refund was rounded", w.Count(`payments.refunds r JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id
		WHERE r.split_amounts <> '{}' AND p.split_amounts[1] * r.amount % (p.amount * 100) <> 0`) > 0, true)
	Equal(t, "entries with a fraction of a rupiah", w.Count("payments.entries WHERE amount % 100 <> 0"), 0)
}
