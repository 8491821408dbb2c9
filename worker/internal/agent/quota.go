package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Quota returns the user's allowance of premium requests.
func (r *Runtime) Quota(ctx context.Context) (protocol.Quota, error) {
	none := protocol.Errorf(protocol.CodeNoModel, "There is no Copilot allowance to show.")
	if r.options.Provider != nil {
		return protocol.Quota{}, none
	}
	p, token, err := r.signedIn(ctx)
	if err != nil {
		return protocol.Quota{}, err
	}
	request := &rpc.AccountGetQuotaRequest{}
	if token != "" {
		request.GitHubToken = &token
	}
	result, err := p.client.RPC.Account.GetQuota(ctx, request)
	if err != nil {
		return protocol.Quota{}, explain("Your allowance could not be loaded: %s", err)
	}
	premium, ok := result.QuotaSnapshots["premium_interactions"]
	if !ok {
		return protocol.Quota{}, none
	}
	quota := protocol.Quota{Used: premium.UsedRequests, Allowance: premium.EntitlementRequests, Unlimited: premium.IsUnlimitedEntitlement}
	// Where the runtime has no date, GitHub's rule holds: the first of each month, in UTC.
	now := time.Now().UTC()
	quota.ResetsOn = cmp.Or(premium.ResetDate, new(now.AddDate(0, 1, 1-now.Day()))).UTC().Format(time.DateOnly)
	return quota, nil
}
