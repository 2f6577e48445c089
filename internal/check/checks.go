package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A race is lost only now and then, so it is run in several rounds, each of many duplicates.
const rounds, duplicates = 5, 20

// The likely causes.
const (
	causeNoKey = "The endpoint ignores the key, or the handler writes outside the transaction that holds the key. " +
		"Claim the key, make the effect and store the answer in one transaction."
	causeCheckThenInsert = "The endpoint looks for the key and then inserts it, so duplicates that arrive together all pass the check. " +
		"Insert the key first, under a unique constraint, and let the others wait for that row."
	causeStoredAfterReply = "The key is stored only once the reply has been sent. Commit it with the effect, before the reply."
	causeStoredApart      = "The key is stored apart from the effect, or is freed when the client hangs up. Commit both in one transaction."
	causeDeduplicatesBody = "The endpoint deduplicates by the body and not by the key, so it drops a second request that is meant, such as a second " +
		"purchase. If it must refuse a repeated value, put " + KeyPlaceholder + " in that value. Otherwise the count may not see this endpoint's effects."
	causeNoAnswer = "The endpoint does not give every retry the first answer, so a client that lost it cannot learn what happened. Store the answer with the key, and send it again. " +
		"If it does that, a write may have gone round the transaction, and been met by the next attempt."
	causeFailsOnChange = "The endpoint fails on a changed body, so its client would retry for ever. Answer 422."
	causeStuck         = "A request never got a final answer. The key may have been left in progress by an attempt that ended, " +
		"or the handler may be waiting for a second connection, outside the transaction that holds the key."
	causeIgnoresBody     = "The endpoint ignores a changed body, and answers as if it had done what that asks. Store a hash of the request with the key, and answer 422 if it differs."
	causeKeyIncludesBody = "The endpoint takes a changed body for a new request, though its key is the same. Look the key up alone, and answer 422 if the request differs."
)

// judge fills in a result from the final answers of each key's requests, and from how many effects those made.
func (c *checker) judge(r Result, answers [][]answer, effects int64, causeOfDuplicates string) Result {
	want := int64(len(answers))
	r.Saw = fmt.Sprintf("%s, and %s.", describe(slices.Concat(answers...)), countOf(effects, want))
	for _, ofKey := range answers {
		// Some endpoints answer 409 for "done already". It cannot mean that if nothing was done, and the body may be repeated.
		if slices.ContainsFunc(ofKey, func(a answer) bool {
			return !a.succeeded() && a.asksForRetry() && (a.status != http.StatusConflict || c.takesBodyAgain && effects < want)
		}) {
			r.Cause = causeStuck
		} else if slices.ContainsFunc(ofKey, func(a answer) bool { return !a.succeeded() || !a.hasBodyOf(ofKey[0]) }) {
			r.Cause = causeNoAnswer
		}
	}
	switch {
	case effects == want:
		c.takesBodyAgain = c.takesBodyAgain || want > 1
	case effects > want:
		c.knownCause = cmp.Or(c.knownCause, causeOfDuplicates)
		r.Cause = c.knownCause
	case r.Cause != causeStuck:
		c.knownCause, r.Cause = causeDeduplicatesBody, causeDeduplicatesBody
	}
	return r
}

func countOf(effects, want int64) string {
	text := fmt.Sprint(effects, " effects")
	if effects == 1 {
		text = "1 effect"
	}
	if effects != want {
		text += fmt.Sprint(" where there should be ", want)
	}
	return text
}

// withEachKey calls send with some new keys, one after another, and judges the final answers that it returns.
func (c *checker) withEachKey(ctx context.Context, r Result, keys int, causeOfDuplicates string, send func(i int, key string) ([]answer, error)) (Result, error) {
	answers := make([][]answer, keys)
	effects, err := c.effectsOf(ctx, int64(keys), func() (err error) {
		for i := 0; i < keys && err == nil; i++ {
			if answers[i], err = send(i, newKey()); slices.ContainsFunc(answers[i], answer.asksForRetry) { // the other keys would take as long
				answers = answers[:i+1]
				break
			}
		}
		return err
	})
	return c.judge(r, answers, effects, causeOfDuplicates), err
}

func (c *checker) retry(ctx context.Context) (Result, error) {
	return c.withEachKey(ctx, Result{Name: "A retry", Sent: "one request, and then the same again."}, 1, causeNoKey, func(_ int, key string) ([]answer, error) {
		var first answer
		effects, err := c.effectsOf(ctx, 1, func() (err error) {
			first, err = c.sendAlone(ctx, key, c.Body, "the first request")
			return err
		})
		if err != nil {
			return nil, err
		} else if effects > 1 {
			return nil, fmt.Errorf("the count rose by %d for one request; it must rise by 1, so check each table by itself", effects)
		}
		return []answer{first, c.sendUntilFinal(ctx, key, c.Body)}, nil
	})
}

// sendAlone sends a request that must succeed if the checks are to mean anything, and learns how the endpoint answers.
func (c *checker) sendAlone(ctx context.Context, key, body, what string) (answer, error) {
	start := time.Now()
	a := c.send(ctx, key, body, nil)
	if c.latency = time.Since(start); a.err != nil {
		return a, fmt.Errorf("the endpoint cannot be reached: %w", a.err)
	} else if a.status == http.StatusAccepted {
		a = c.sendUntilFinal(ctx, key, body)
		a.isFinal = a.isFinal || a.status == http.StatusAccepted
		c.endsOnAccepted = a.status == http.StatusAccepted
	}
	if a.status >= http.StatusInternalServerError {
		return a, fmt.Errorf("the endpoint answered %s with %d %.300q; see its log", what, a.status, a.body)
	} else if !a.succeeded() {
		return a, fmt.Errorf("the endpoint answered %s with %d %.300q; correct the request until it succeeds by itself", what, a.status, a.body)
	}
	return a, nil
}

func (c *checker) manyAtOnce(ctx context.Context) (Result, error) {
	r := Result{Name: "Many requests at once", Sent: fmt.Sprintf("%d copies of a request together, for each of %d keys. Those that were told to wait were sent again.", duplicates, rounds)}
	return c.withEachKey(ctx, r, rounds, causeCheckThenInsert, func(_ int, key string) ([]answer, error) {
		var senders errgroup.Group
		answers, start := make([]answer, duplicates), newBarrier(duplicates)
		for i := range answers {
			senders.Go(func() error {
				if answers[i] = c.send(ctx, key, c.Body, start); answers[i].asksForRetry() {
					answers[i] = c.sendUntilFinal(ctx, key, c.Body)
				}
				return ctx.Err()
			})
		}
		return answers, senders.Wait()
	})
}

func (c *checker) lostReply(ctx context.Context) (Result, error) {
	r := Result{Name: "A lost reply", Sent: "one request whose connection was closed as its reply began, and then two retries."}
	return c.withEachKey(ctx, r, 1, causeStoredAfterReply, func(_ int, key string) ([]answer, error) {
		c.sendAndHangUp(ctx, key, c.Patience)
		return []answer{c.sendUntilFinal(ctx, key, c.Body), c.sendUntilFinal(ctx, key, c.Body)}, ctx.Err()
	})
}

func (c *checker) clientTimeout(ctx context.Context) (Result, error) {
	r := Result{Name: "A client that times out", Sent: fmt.Sprintf("%d requests whose client hung up at different moments, and then retried at once.", rounds)}
	return c.withEachKey(ctx, r, rounds, causeStoredApart, func(i int, key string) ([]answer, error) {
		c.sendAndHangUp(ctx, key, c.latency*time.Duration(i)/rounds)
		return []answer{c.sendUntilFinal(ctx, key, c.Body)}, ctx.Err()
	})
}

func (c *checker) changedBody(ctx context.Context) (Result, error) {
	r := Result{Name: "A changed body", Sent: "one request, the changed body under its key, and then the first again."}
	if c.ChangedBody == "" {
		return Result{Name: r.Name, Saw: "No changed body was given.", Skipped: true}, nil
	}
	var changed answer
	r, err := c.withEachKey(ctx, r, 1, causeKeyIncludesBody, func(_ int, key string) ([]answer, error) {
		first := c.sendUntilFinal(ctx, key, c.Body)
		// The first has finished, so a 409 is final here.
		changed = c.sendUntil(ctx, key, c.ChangedBody, func(a answer) bool { return !a.asksForRetry() || a.status == http.StatusConflict })
		return []answer{first, c.sendUntilFinal(ctx, key, c.Body)}, ctx.Err()
	})
	r.Saw = fmt.Sprintf("%s for the changed body. Otherwise %s", describe([]answer{changed}), r.Saw)
	switch {
	case err != nil || r.Cause != "":
	case changed.succeeded():
		r.Cause = causeIgnoresBody
	case changed.asksForRetry() && changed.status != http.StatusConflict:
		r.Cause = causeFailsOnChange
	default: // a body that is not valid would be refused under any key
		_, err = c.effectsOf(ctx, 1, func() error {
			_, err := c.sendAlone(ctx, newKey(), c.ChangedBody, "the changed body, under a new key,")
			return err
		})
	}
	if r.Cause == causeIgnoresBody && c.knownCause == causeDeduplicatesBody {
		r.Cause = c.knownCause
	}
	return r, err
}

func (c *checker) newKey(ctx context.Context) (Result, error) {
	r := Result{Name: "A new key", Sent: "the same body under two keys, which are two requests."}
	return c.withEachKey(ctx, r, 2, causeNoKey, func(_ int, key string) ([]answer, error) {
		return []answer{c.sendUntilFinal(ctx, key, c.Body)}, ctx.Err()
	})
}

func (c *checker) meet(ctx context.Context, fault Fault) (Result, error) {
	disarm, err := fault.Arm(ctx)
	if err != nil {
		return Result{}, err
	}
	r, err := c.withEachKey(ctx, Result{Name: fault.Name, Sent: fault.Description}, 1, fault.Cause, func(_ int, key string) ([]answer, error) {
		return []answer{c.sendUntilFinal(ctx, key, c.Body), c.sendUntilFinal(ctx, key, c.Body)}, ctx.Err()
	})
	happened, disarmErr := disarm()
	if !happened && r.Cause == "" {
		r = Result{Name: fault.Name, Saw: "The endpoint did nothing that this failure could meet.", Skipped: true}
	}
	return r, errors.Join(err, disarmErr)
}
