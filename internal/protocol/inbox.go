package protocol

// The requests about what needs the user, each with its arguments and result.
const (
	// OpLook: SessionArgs naming a session that is on a screen, or that the user dismissed. A run that has ended
	// leaves the inbox. One that waits stays, and no notification is sent while these keep arriving, every
	// SeenIntervalSeconds.
	OpLook Op = "look"
)

// NotifyPath takes a Notification from a worker, and sends it to the user's devices.
const NotifyPath = "/api/push/notify"

// Need is why a session wants its user.
type Need string

// The needs. With the first three the agent waits, and with the others its run has ended.
const (
	NeedApproval    Need = "approval"
	NeedQuestion    Need = "question"
	NeedPlan        Need = "plan"
	NeedFinished    Need = "finished"
	NeedFailed      Need = "failed"
	NeedInterrupted Need = "interrupted"
)

// Waits reports whether the agent cannot go on without its user.
func (n Need) Waits() bool { return n == NeedApproval || n == NeedQuestion || n == NeedPlan }

// Inbox lists the sessions that need the user: first those that wait, and then the newest first.
// A socket gets it whenever it changes, and at its start unless it is empty.
type Inbox struct {
	Entries []InboxEntry `json:"entries"`
}

// InboxEntry is one session that needs the user.
type InboxEntry struct {
	Session string `json:"session"`
	Title   string `json:"title"`
	// Project is the session's repository, or else the name of its directory.
	Project string `json:"project"`
	Need    Need   `json:"need"`
	// Detail is the start of the request, the question, the answer or the error.
	Detail string `json:"detail,omitempty"`
	At     int64  `json:"at"`
}

// Notification says that a session needs its user. It has no room for a title, a prompt or a command, any of
// which may hold a secret.
type Notification struct {
	Session string `json:"session"`
	Project string `json:"project"`
	Need    Need   `json:"need"`
	// Count is the length of the inbox.
	Count int `json:"count"`
}

// PushMessage is what a service worker receives and shows.
type PushMessage struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	// Path is the page that a tap opens. A message replaces an earlier one with the same path.
	Path  string `json:"path"`
	Count int    `json:"count,omitempty"`
}

// PushState is the reply to GET /api/push.
type PushState struct {
	// Key is the server's public VAPID key, in base64url.
	Key string `json:"key"`
	// Endpoint is that of this browser's subscription, if it has one.
	Endpoint string `json:"endpoint,omitempty"`
}

// Subscribe is the body of PUT /api/push.
type Subscribe struct {
	Endpoint string   `json:"endpoint"`
	Keys     PushKeys `json:"keys"`
	// Replaces is the endpoint that this browser had before, perhaps under a sign-in that has expired.
	Replaces string `json:"replaces,omitempty"`
}

// PushSubscription is what a browser's PushSubscription.toJSON gives.
type PushSubscription struct {
	Endpoint string   `json:"endpoint"`
	Keys     PushKeys `json:"keys"`
}

// PushKeys are a browser's keys for encrypting its messages, in base64url.
type PushKeys struct {
	P256dh string `json:"p256dh"`
	Auth   string `json:"auth"`
}
