package payment

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
)

// Find returns the payment or refund with an id, whichever tenant has it.
func (s *Service) Find(ctx context.Context, source paydb.Source, apiID string) (ref Ref, err error) {
	ref = Ref{Source: source, ID: id.KindOf(source).Parse(apiID)}
	ref.Tenant, err = paydb.New(s.Pool).FindIntentByID(ctx, paydb.FindIntentByIDParams{ID: ref.ID, Source: source})
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("there is no %s %q", source, apiID)
	}
	return ref, err
}

// Recheck asks the provider about an intent, moving no money, and applies the answer.
func (s *Service) Recheck(ctx context.Context, ref Ref, reason string) (said provider.Result, status paydb.Status, err error) {
	var req provider.Request
	err = s.change(ctx, ref, func(ctx context.Context, in *intent) (err error) {
		if !s.serves(in.provider) {
			return fmt.Errorf("%s was made through %s; set SEKALI_PROVIDER to that", ref, in.provider)
		}
		req, err = in.lookUp(ctx)
		return err
	})
	if err != nil {
		return said, "", err
	}
	calling, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	said = clean(s.Provider.Find(calling, req))

	status, err = s.review(ctx, ref, "recheck", reason, func(ctx context.Context, in *intent) error {
		in.reason = "" // this is the person who chooses between the provider's stories
		return in.settle(ctx, said)
	})
	return said, status, err
}

// Resolve settles an intent that needs review, on an operator's word. providerID is
// the provider's name for one that succeeded, if it is not known yet.
func (s *Service) Resolve(ctx context.Context, ref Ref, status paydb.Status, providerID, reason string) error {
	_, err := s.review(ctx, ref, "resolve", reason, func(ctx context.Context, in *intent) error {
		next := state{status: status, providerID: providerID}
		switch {
		case in.status != paydb.StatusNeedsReview:
			return fmt.Errorf("%s is %s; only what needs review can be resolved", ref, in.status)
		case status == paydb.StatusFailed:
			next.reason = ReasonOperator
		case ref.Source == paydb.SourcePayment && providerID == "" && in.providerID == "":
			return errors.New("give the charge's id at the provider with --provider-id, or it could never be refunded")
		}
		return in.move(ctx, next)
	})
	return err
}

// review runs an operator's action, and records it in the same transaction.
func (s *Service) review(ctx context.Context, ref Ref, action, reason string, fn func(context.Context, *intent) error) (status paydb.Status, err error) {
	if strings.TrimSpace(reason) == "" {
		return "", errNoReason
	}
	err = s.change(ctx, ref, func(ctx context.Context, in *intent) error {
		if err := fn(ctx, in); err != nil {
			return err
		}
		status = in.status
		return in.q.RecordReview(ctx, paydb.RecordReviewParams{
			TenantID: ref.Tenant, IntentID: ref.ID, ID: id.New(), Action: action, Status: status, Reason: reason,
		})
	})
	return status, err
}

var errNoReason = errors.New("the reason cannot be blank")

// CloseDiscrepancies marks what is open under a provider reference as dealt with.
func CloseDiscrepancies(ctx context.Context, q *paydb.Queries, providerReference, reason string) error {
	if strings.TrimSpace(reason) == "" {
		return errNoReason
	}
	all, err := q.FindDiscrepancies(ctx, providerReference)
	if err != nil {
		return err
	}
	var closed int64
	for _, d := range all {
		n, err := q.CloseDiscrepancy(ctx, paydb.CloseDiscrepancyParams{
			TenantID: d.TenantID, ProviderReference: d.ProviderReference, ProviderID: d.ProviderID, Problem: d.Problem, ClosedBecause: reason,
		})
		if closed += n; err != nil {
			return err
		}
	}
	if closed == 0 {
		return fmt.Errorf("nothing is open under %q; `sekali discrepancy list` shows what is", providerReference)
	}
	return nil
}
