package azure

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/bucket/buckettest"
)

func TestTheContractOnAzurite(t *testing.T) {
	connection := rig.Azurite(t)
	a, err := OpenConnectionString(connection)
	require.NoError(t, err)
	b, err := OpenConnectionString(connection)
	require.NoError(t, err)
	_, _, err = a.Get(t.Context(), "before/the/container")
	require.ErrorIs(t, err, bucket.ErrNotFound)
	buckettest.Run(t, a, b)
}

type fakeCredential struct{}

func (fakeCredential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "fake", ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestAnIdentitysTokenReachesTheAccount(t *testing.T) {
	account := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"0x1"`)
		_, _ = w.Write([]byte(r.Header.Get("Authorization")))
	}))
	defer account.Close()
	b, err := open(account.URL, fakeCredential{}, &container.ClientOptions{Transport: account.Client()})
	require.NoError(t, err)
	body, version, err := b.Get(t.Context(), "a/b")
	require.NoError(t, err)
	require.Equal(t, "Bearer fake 0x1", string(body)+" "+version)
}
