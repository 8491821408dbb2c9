package functions

import (
	"net/http"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

// access says who may call a route. The zero value admits nobody.
type access int

const (
	// probe is for load balancers: any Host, no rate limit.
	probe access = iota + 1
	// static is for files that are the same for everyone: no rate limit.
	static
	// visitor is anyone. The caller is set if the browser is signed in.
	visitor
	// browser needs a cookie.
	browser
	// person needs a cookie or a bearer token.
	person
	// personOrWorker also takes a worker's key with its grant for the user.
	personOrWorker
	// worker needs the worker key.
	worker
	// operator needs the operator key as a bearer token.
	operator
)

type route struct {
	pattern string
	access  access
	handle  func(http.ResponseWriter, *request) error
}

// request is a request that has passed its route's guard.
type request struct {
	*http.Request
	connection *http.ResponseController
	// caller and mine are nil unless a user is signed in. mine is the only way to stored data.
	caller *auth.Caller
	mine   *store.User
}

func (s *Server) routes() []route {
	return []route{
		{"GET /health", probe, health},
		{"GET /ready", probe, s.ready},
		{"GET /metrics", operator, s.serveMetrics},
		{"POST /api/operator/reseal", operator, s.reseal},

		{"GET /{$}", visitor, s.servePage},
		{"GET /s/{id}", visitor, s.servePage},
		{"GET /assets/{file...}", static, s.page.serveFile},
		{"GET /{file}", static, s.page.serveFile},
		{"GET /api/boot", visitor, s.getBoot},
		{"GET /api/build", static, s.getBuild},

		{"POST /api/auth/redeem", visitor, s.redeemLink},
		{"POST /api/auth/device", visitor, s.startDeviceFlow},
		{"POST /api/auth/device/poll", visitor, s.pollDeviceFlow},
		{"GET /auth/github", visitor, s.startWebFlow},
		{"GET " + callbackPath, visitor, s.finishWebFlow},
		{"POST /api/auth/signout", visitor, s.signOut},
		{"POST /api/auth/link", browser, s.createLink},

		{"POST /api/ticket", person, s.createTicket},
		{"GET /api/settings", personOrWorker, s.getSettings},
		{"PATCH /api/settings", person, s.patchSettings},
		{"GET /api/setup", person, s.getSetup},
		{"PATCH /api/setup", person, s.changeSetup},
		{"GET /api/devices", person, s.listDevices},
		{"DELETE /api/devices/{id}", person, s.revokeDevice},
		{"GET /api/account/export", person, s.exportAccount},
		{"DELETE /api/account", browser, s.deleteAccount},

		{"GET /api/push", browser, s.getPush},
		{"PUT /api/push", browser, s.subscribe},
		{"DELETE /api/push", browser, s.unsubscribe},
		{"POST /api/push/test", browser, s.testPush},
		{"POST " + protocol.NotifyPath, personOrWorker, s.notify},

		{"POST " + protocol.SyncAccountPath, personOrWorker, s.framed(s.syncAccount)},
		{"POST " + protocol.SyncChangesPath, personOrWorker, s.relay((*store.Sessions).Changes)},
		{"POST " + protocol.SyncManifestsPath, personOrWorker, s.relay((*store.Sessions).Manifests)},
		{"POST " + protocol.SyncReadPath, personOrWorker, s.framed(s.syncRead)},
		{"POST " + protocol.SyncStagedPath, personOrWorker, s.relay((*store.Sessions).Staged)},
		{"POST " + protocol.SyncPackPath, personOrWorker, s.framed(s.syncPack)},
		{"POST " + protocol.SyncCommitPath, personOrWorker, s.announcing(s.framed(s.syncCommit))},
		{"POST " + protocol.SyncLeasePath, personOrWorker, s.relay((*store.Sessions).Lease)},
		{"POST " + protocol.SyncDeletePath, personOrWorker, s.announcing(s.relay((*store.Sessions).Delete))},
		{"GET /api/sessions/sync", person, s.listOlder},
		{"POST /api/sessions/sync", person, s.announcing(s.importOlder)},

		{"POST /api/worker/redeem", worker, s.redeemTicket},
		{"POST /api/worker/renew", worker, s.renewGrant},

		{"/", visitor, notFound},
	}
}
