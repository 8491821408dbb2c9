package tabs

import (
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

// RequireCode checks that a request was refused with a code.
func RequireCode(t rig.T, code protocol.Code, err error) {
	t.Helper()
	var refusal *protocol.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, code, refusal.Code, refusal.Message)
}
