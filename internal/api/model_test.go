package api_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const (
	modelAccounts, modelKeys, modelReferences = 3, 60, 6
	modelFunds                                = 100
)

// modelOp is a transfer or, with no amount, a read of from's balance. Reference 0 is none.
type modelOp struct{ key, from, to, amount, reference int }

// modelAnswer is a transfer's id, a balance or an error's code.
type modelAnswer struct {
	text     string
	replayed bool
}

// modelState is a ledger that does one thing at a time.
type modelState struct {
	balances   [modelAccounts]int
	references [modelReferences]bool
	requests   [modelKeys]modelOp
	answers    [modelKeys]string
}

// step returns the state after op, and whether this ledger would have answered got.
func (s modelState) step(op modelOp, got modelAnswer) (modelState, bool) {
	want := "a transfer"
	switch {
	case op.amount == 0:
		return s, got.text == fmt.Sprintf("%d.00", s.balances[op.from])
	case s.answers[op.key] != "" && s.requests[op.key] != op:
		return s, got.text == "IDEMPOTENCY_KEY_REUSED"
	case s.answers[op.key] != "":
		return s, got == modelAnswer{s.answers[op.key], true}
	case s.references[op.reference]:
		want = "DUPLICATE_REFERENCE"
	case s.balances[op.from] < op.amount:
		want = "INSUFFICIENT_FUNDS"
	default:
		s.balances[op.from] -= op.amount
		s.balances[op.to] += op.amount
		s.references[op.reference] = op.reference != 0
	}
	s.requests[op.key], s.answers[op.key] = op, got.text
	return s, !got.replayed && (got.text == want || (want == "a transfer" && strings.HasPrefix(got.text, "tr_")))
}

func drawOps(random *rand.Rand, n int) (ops []modelOp) {
	for len(ops) < n {
		op := modelOp{key: random.IntN(modelKeys), from: random.IntN(modelAccounts), amount: 1 + random.IntN(modelFunds)}
		op.to = (op.from + 1 + random.IntN(modelAccounts-1)) % modelAccounts
		switch random.IntN(6) {
		case 0:
			op.amount = 0
		case 1:
			op.reference = random.IntN(modelReferences)
		case 2:
			ops = append(ops, op) // neighbours go to different clients, so this is a concurrent duplicate
		}
		ops = append(ops, op)
	}
	return ops
}

func TestGroupedTransfersEqualSomeSerialOrder(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	model := porcupine.Model{
		Init: func() any { return modelState{balances: [...]int{modelFunds, modelFunds, modelFunds}} },
		Step: func(state, op, answer any) (bool, any) {
			next, ok := state.(modelState).step(op.(modelOp), answer.(modelAnswer))
			return ok, next
		},
	}
	const clients = 10
	for seed := range uint64(8) {
		accounts := Together(modelAccounts, func(int) string { return instances[0].Funded(modelFunds) })
		send := func(c Client, op modelOp) modelAnswer {
			if op.amount == 0 {
				return modelAnswer{text: c.Get("/v1/accounts/" + accounts[op.from]).Field("balance")}
			}
			var more []string
			if op.reference != 0 {
				more = append(more, fmt.Sprintf(`"reference":"%d-%d"`, seed, op.reference))
			}
			r := c.Transfer(fmt.Sprint(seed, "-", op.key), accounts[op.from], accounts[op.to], op.amount, more...)
			return modelAnswer{r.ID() + r.Field("code"), r.Replayed()}
		}

		ops, start := drawOps(rand.New(rand.NewPCG(seed, 0)), 120), time.Now()
		history := slices.Concat(Together(clients, func(client int) (history []porcupine.Operation) {
			for i := client; i < len(ops); i += clients {
				called := time.Since(start)
				answer := send(instances[client%2].Client, ops[i])
				history = append(history, porcupine.Operation{ClientId: client, Input: ops[i], Output: answer, Call: int64(called), Return: int64(time.Since(start))})
			}
			return history
		})...)
		if !porcupine.CheckOperations(model, history) {
			t.Fatalf("seed %d: no serial order explains %+v", seed, history)
		}
	}
	if transactions := Value[int](w.DB, "SELECT count(DISTINCT created_at) FROM payments.entries WHERE tenant_id = 'acme'"); transactions == w.Count("payments.transfers") {
		t.Error("no two transfers were grouped, so this proved nothing")
	}
}

func TestHeldAccountDelaysOnlyTheTransfersThatNeedIt(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, free, held := a.Bank(), a.Account(), a.Account() // the bank sorts first, so a waiter would hold it

	release := holdAccount(w, held)
	waiting := Later(func() []Response {
		return Together(10, func(i int) Response {
			return w.Retry(func() Response { return a.Transfer(fmt.Sprint(i), bank, held, 1) })
		})
	})
	w.AwaitWaiters(1)
	Equal(t, "successes meanwhile", Statuses(Together(30, func(int) Response { return a.Transfer(NewKey(), bank, free, 1) }))[201], 30)
	a.HasBalance(held, 0)
	release()
	Equal(t, "successes afterwards", Statuses(waiting())[201], 10)
}
