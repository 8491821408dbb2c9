package protocol

// User is a person with a GitHub account, or the owner of a personal server.
type User struct {
	// ID is GitHub's numeric id, or OwnerID. All data is keyed by it, because a login can change hands.
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// OwnerID is the id of a personal server's owner. No GitHub account has it.
const OwnerID = -1

// Boot is what the page needs in order to start. It is inside the page, in the script element with the
// id "boot", which saves a phone two round trips; GET /api/boot returns a fresh one.
type Boot struct {
	// User, Settings and Ticket are absent until the browser has signed in.
	User     *User     `json:"user,omitempty"`
	Settings *Settings `json:"settings,omitempty"`
	Ticket   *Ticket   `json:"ticket,omitempty"`
	// DeviceFlow is set when GitHub sign-in is on.
	DeviceFlow bool `json:"deviceFlow,omitempty"`
	// WebFlow is set when going to /auth/github signs in with one click. A failure comes back as /#error=MESSAGE.
	WebFlow bool `json:"webFlow,omitempty"`
	// CanAddDevice is set when other devices can reach the server, so that a QR code is of use.
	CanAddDevice bool   `json:"canAddDevice,omitempty"`
	Team         bool   `json:"team,omitempty"`
	Version      string `json:"version"`
	Build
}

// Build is the reply to GET /api/build. A page whose Boot has another is out of date.
type Build struct {
	// Build changes with any part of the browser app.
	Build string `json:"build"`
}

// Ticket opens one socket, soon. POST /api/ticket returns one.
type Ticket struct {
	Ticket string `json:"ticket"`
	// Worker is the http or https origin of the user's worker. It is empty when that is the server itself.
	Worker string `json:"worker,omitempty"`
}

// Settings follow a user across devices. GET /api/settings returns them. PATCH /api/settings changes the
// fields that it is given and returns all of them, so two devices that change different fields both win.
type Settings struct {
	// Theme is system, dark or light.
	Theme string `json:"theme"`
	// Model, Effort and Cwd are the choices for a new session.
	Model  string `json:"model"`
	Effort string `json:"effort"`
	Cwd    string `json:"cwd"`
}

// Link signs one browser in, once. POST /api/auth/link returns one, for the owner to add a device.
// The token is in the URL's fragment, as #link=TOKEN, so that neither a log nor a link preview spends it.
// The page sends it as a LinkToken to POST /api/auth/redeem, which sets the cookie and returns a Boot.
type Link struct {
	URL string `json:"url"`
}

// LinkToken is the secret part of a Link.
type LinkToken struct {
	Token string `json:"token"`
}

// DeviceCode is the reply to POST /api/auth/device, which starts a sign-in with GitHub.
type DeviceCode struct {
	UserCode        string `json:"userCode"`
	VerificationURL string `json:"verificationUrl"`
	// Interval is the number of seconds to wait before polling.
	Interval  int `json:"interval"`
	ExpiresIn int `json:"expiresIn"`
}

// DevicePoll is the reply to POST /api/auth/device/poll. A denied or expired sign-in is an Error.
type DevicePoll struct {
	// Boot is present once the user is signed in. Until then, poll again after Interval seconds.
	Boot     *Boot `json:"boot,omitempty"`
	Interval int   `json:"interval,omitempty"`
}

// Device is a signed-in browser. DELETE /api/devices/{id} signs it out.
type Device struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// SignedInAt is in milliseconds since 1970.
	SignedInAt int64 `json:"signedInAt"`
	// Current marks the device that asked.
	Current bool `json:"current,omitempty"`
	// Expired marks one that has to sign in again, and is still notified.
	Expired bool `json:"expired,omitempty"`
}

// Devices is the reply to GET /api/devices, oldest first.
type Devices struct {
	Devices []Device `json:"devices"`
}
