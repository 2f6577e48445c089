package api_test

import (
	"fmt"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestRangeOfSuccessesListsTheLatestSuccessFirst(t *testing.T) {
	w := NewWorld(t)
	w.Damaged = true // the times are false
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	other, shop, unused := a.As(w.Tenant("other")), a.Account(), a.Account()
	declined := a.Pay(NewKey(), shop, 3, sandbox.MethodDeclined).Is(402).Field("payment_id")
	made := map[string][]string{}
	for i, day := range []int{4, 2, 2, 5, 2, 1} {
		reference := fmt.Sprintf(`"reference":"r%d"`, i)
		payment := a.Pay(NewKey(), shop, 3, sandbox.MethodOK, reference).Is(201).ID()
		for list, name := range map[string]string{
			"payments": payment,
			"refunds":  a.Refund(NewKey(), payment, 1, reference).Is(201).ID(),
			"payouts":  a.PayOut(NewKey(), shop, 1, sandbox.MethodOK, reference).Is(201).ID(),
		} {
			_, u := id.Identify(name)
			w.Exec("UPDATE payments."+list+" SET succeeded_at = $1 WHERE tenant_id = 'acme' AND id = $2", fmt.Sprintf("2020-01-0%dT00:00:00Z", day), u)
			made[list] = append(made[list], name)
		}
	}

	const always = "succeeded_from=2020-01-01T00:00:00Z"
	for list, ids := range made {
		matchesNone := "&account_id=" + unused
		if list == "refunds" {
			matchesNone = "&payment_id=" + declined
		}
		for query, places := range map[string][]int{
			always:                                  {3, 0, 4, 2, 1, 5}, // a page ends among those of one time
			"succeeded_before=2020-01-04T00:00:00Z": {4, 2, 1, 5},
			"succeeded_from=2020-01-02T07:00:00%2B07:00&succeeded_before=2020-01-04T00:00:00.0000001Z": {0, 4, 2, 1},
			always + "&reference=r2&status=succeeded":                                                  {2},
			always + "&status=failed":                                                                  nil,
			always + "&created_before=2020-06-01T00:00:00Z":                                            nil,
			always + matchesNone:                                                                       nil,
		} {
			var want []string
			for _, place := range places {
				want = append(want, ids[place])
			}
			path := "/v1/" + list + "?" + query
			Equal(t, path, fmt.Sprint(follow(a, path, "id")), fmt.Sprint(want))
			Equal(t, path+" as CSV", fmt.Sprint(exported(t, a, path)["id"]), fmt.Sprint(want))
			other.Get(path).Is(200).Has("data", "[]")
		}
		a.Get("/v1/"+list+"?succeeded_before=2020-01-02T00:00:00Z&cursor="+ids[3]).Lists("data", "id", ids[5])
		other.Get("/v1/" + list + "?" + always + "&cursor=" + ids[0]).Rejects("cursor")
	}
	for query, field := range map[string]string{
		"payments?" + always + "&cursor=" + declined:                   "cursor",
		"refunds?succeeded_from=2020-01-01":                            "succeeded_from",
		"payouts?" + always + "&succeeded_before=2019-01-01T00:00:00Z": "succeeded_before",
		"transfers?" + always:                                          "succeeded_from",
	} {
		a.Get("/v1/" + query).Rejects(field)
	}
}
