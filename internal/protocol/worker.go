package protocol

// WorkerKeyHeader carries a worker's credential on every request to /api/worker/.
const WorkerKeyHeader = "Hangar-Worker-Key"

// Redeem is the body of POST /api/worker/redeem, which spends a ticket and returns an Access.
// 401 means that the ticket is bad, old or spent.
type Redeem struct {
	Ticket string `json:"ticket"`
	// Worker is the worker's own address, if it knows it. A ticket for another worker is then refused.
	Worker string `json:"worker,omitempty"`
	// GitHub is the worker's GITHUB_SERVER_URL, where it will send the user's token. Any but the functions' is refused.
	GitHub string `json:"github,omitempty"`
	// Solo says that the worker cannot keep users apart. It is bound for good to the first one,
	// and any other gets 409.
	Solo bool `json:"solo,omitempty"`
}

// ChangedPath is where the functions tell a worker that a user's stored sessions have changed. The user's id
// follows it, and the POST has the worker key and no body.
const ChangedPath = "/worker/changed/"

// Renew is the body of POST /api/worker/renew, which returns a fresh Access without a browser.
// Only an Error with Revoked means that the user has lost access.
type Renew struct {
	Grant string `json:"grant"`
	// Devices lists the devices that have sockets open.
	Devices []string `json:"devices,omitempty"`
}

// Access is what a worker may know and do for one user. It never reaches a browser.
type Access struct {
	User User `json:"user"`
	// Account changes when the user has deleted their data. A team worker then drops its own copy.
	Account string `json:"account"`
	// Device is the device that the redeemed ticket was made for.
	Device string `json:"device,omitempty"`
	// SignedOut lists those of Renew.Devices that are no longer signed in.
	SignedOut []string `json:"signedOut,omitempty"`
	// GitHubToken is empty for an owner who has not signed in with GitHub.
	GitHubToken string `json:"githubToken,omitempty"`
	// Grant, as a bearer token beside the worker key, opens this user's data and nobody else's.
	Grant    string   `json:"grant"`
	Settings Settings `json:"settings"`
	// Setup has its secrets.
	Setup Setup `json:"setup"`
}

// Isolation says what keeps a user's agent apart from other people's.
type Isolation struct {
	Mode IsolationMode `json:"mode"`
	// Layers names what is in force, such as "uid" or "Landlock".
	Layers []string `json:"layers,omitempty"`
}

// IsolationMode is how a worker treats its users.
type IsolationMode string

const (
	// IsolationPersonal is a server with one owner, whose agent runs as the server does.
	IsolationPersonal IsolationMode = "personal"
	// IsolationUsers is a worker that gives each user a uid.
	IsolationUsers IsolationMode = "users"
	// IsolationOneUser is a team's worker that cannot change uid, and so serves one user for good.
	IsolationOneUser IsolationMode = "one-user"
)
