package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// minSecretChars keeps a key from being guessed offline from one cookie.
const minSecretChars = 16

// Server is the configuration of the functions, the worker, or both. docs/configuration.md describes it.
type Server struct {
	Dirs
	// EnvFile is the path of the .env file that was read, if any. Commands tell the user.
	EnvFile string

	Team bool
	Host string
	Port int
	// BaseURL is an origin. If BASE_URL is unset, it is empty until Listening is called.
	BaseURL        string
	TrustedProxies []netip.Prefix

	GitHub GitHub
	// AllowedUsers and AllowedOrgs are in lower case. An entry of AllowedOrgs may be org/team.
	AllowedUsers []string
	AllowedOrgs  []string
	TokenMaxAge  time.Duration

	// Secret is empty until EnsureSecret is called, if SESSION_SECRET is unset.
	Secret         string
	PreviousSecret string
	OperatorKey    string
	// LocalKey lets the owner's own commands in. PublishLocalKey sets it.
	LocalKey string

	WorkerKey  string
	WorkerURLs []string
	// WorkerURL is a separate worker's own entry in WorkerURLs.
	WorkerURL    string
	FunctionsURL string

	// StorageQuota is how many bytes of the bucket one user's sessions may take.
	StorageQuota int64

	// A team's worker runs up to MaxUsers runtimes, with MaxRunning sessions at work among them.
	MaxUsers, MaxRunning int
	// What one user of a team may take of a worker: threads, bytes of memory and bytes of disk.
	UserProcesses        int
	UserMemory, UserDisk int64

	SessionTTL time.Duration
	MaxSockets int
	// CLIPath is the runtime to start, and Model the operator's default model. Both may be empty.
	CLIPath string
	Model   string
	// Provider is nil unless COPILOT_PROVIDER_BASE_URL is set.
	Provider *Provider

	AzureAccount string
	// AzureClientID names a user-assigned managed identity.
	AzureClientID         string
	AzureConnectionString string

	env env
}

// GitHub says where GitHub is and which OAuth app to use. The addresses have no trailing slash.
type GitHub struct {
	ServerURL    string
	APIURL       string
	ClientID     string
	ClientSecret string
	// Repo is the owner/name that scopes a search for issues.
	Repo string
}

// LoadServer reads the variables, then envFile for those that are unset. envFile may be missing, or "".
// The error names every variable that is wrong.
func LoadServer(environ []string, envFile string) (*Server, error) {
	e := parseEnviron(environ)
	if read, err := e.addFile(envFile); err != nil {
		return nil, err
	} else if !read {
		envFile = ""
	}
	dirs, err := e.dirs(runtime.GOOS)
	p := parser{env: e, errs: []error{err}}
	s := &Server{
		Dirs:    dirs,
		EnvFile: envFile,

		Team:           p.flag("HANGAR_TEAM"),
		Host:           strings.Trim(cmp.Or(e.first("HOST"), "127.0.0.1"), "[]"),
		Port:           p.number("PORT", 3000, 0, 65535),
		BaseURL:        p.origin("BASE_URL"),
		TrustedProxies: p.networks("HANGAR_TRUSTED_PROXIES"),

		GitHub:       p.github(),
		AllowedUsers: p.names("ALLOWED_GITHUB_USERS", loginPattern, "a GitHub login"),
		AllowedOrgs:  p.names("ALLOWED_GITHUB_ORGS", orgPattern, "an organisation or org/team"),
		TokenMaxAge:  p.milliseconds("TOKEN_MAX_AGE_MS", 24*time.Hour),

		Secret:         p.secret("SESSION_SECRET"),
		PreviousSecret: p.secret("SESSION_SECRET_PREVIOUS"),
		OperatorKey:    p.secret("HANGAR_OPERATOR_KEY"),

		WorkerKey:    p.secret("HANGAR_WORKER_KEY"),
		WorkerURLs:   p.origins("HANGAR_WORKER_URLS"),
		WorkerURL:    p.origin("HANGAR_WORKER_URL"),
		FunctionsURL: p.origin("HANGAR_FUNCTIONS_URL"),

		StorageQuota: int64(p.number("HANGAR_STORAGE_QUOTA_MB", 10_240, 1, 1<<30)) << 20,

		MaxUsers:      p.number("HANGAR_WORKER_MAX_USERS", 50, 1, 10_000),
		MaxRunning:    p.number("HANGAR_WORKER_MAX_RUNNING", 100, 1, 100_000),
		UserProcesses: p.number("HANGAR_USER_PROCESSES", 1024, 64, 1<<22),
		UserMemory:    int64(p.number("HANGAR_USER_MEMORY_MB", 4096, 256, 1<<30)) << 20,
		UserDisk:      int64(p.number("HANGAR_USER_DISK_MB", 10_240, 1, 1<<30)) << 20,

		SessionTTL: p.milliseconds("SESSION_POOL_TTL_MS", 5*time.Minute),
		MaxSockets: p.number("MAX_SESSIONS_PER_USER", 5, 1, 10_000),
		CLIPath:    e.first("COPILOT_CLI_PATH"),
		Model:      e.first("COPILOT_MODEL"),
		Provider:   p.provider(),

		AzureAccount:          e.first("AZURE_STORAGE_ACCOUNT"),
		AzureClientID:         e.first("AZURE_CLIENT_ID"),
		AzureConnectionString: e.first("AZURE_STORAGE_CONNECTION_STRING"),

		env: e,
	}
	if strings.HasPrefix(s.CLIPath, "~") {
		s.CLIPath, err = e.expand(s.CLIPath)
		p.errs = append(p.errs, err)
	}
	if err := errors.Join(p.errs...); err != nil {
		return nil, err
	}
	e.followGitHub(s.GitHub.ServerURL)
	return s, nil
}

// Address is where to listen.
func (s *Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

// Listening records the port that the system gave, which PORT=0 leaves open, and fills in BaseURL.
// The pages that a separate worker serves come from the functions, so that is its default.
func (s *Server) Listening(addr net.Addr) {
	if tcp, ok := addr.(*net.TCPAddr); ok {
		s.Port = tcp.Port
	}
	host := "localhost"
	if ip, err := netip.ParseAddr(s.Host); err == nil && !ip.IsUnspecified() && s.Host != "127.0.0.1" && s.Host != "::1" {
		host = s.Host // localhost would not reach it
	}
	s.BaseURL = cmp.Or(s.BaseURL, s.FunctionsURL, "http://"+net.JoinHostPort(host, strconv.Itoa(s.Port)))
}

// UsesAzure reports whether the bucket is Azure Blob storage and not a folder.
func (s *Server) UsesAzure() bool { return s.AzureAccount != "" || s.AzureConnectionString != "" }

// CheckFunctions reports what keeps the functions from starting. Call it after setting Team.
func (s *Server) CheckFunctions() error {
	var errs []error
	check := func(wrong bool, message string) {
		if wrong {
			errs = append(errs, errors.New(message))
		}
	}
	check(s.Team && s.GitHub.ClientID == "", "team mode needs GITHUB_CLIENT_ID, the client id of a GitHub OAuth app")
	check(s.Team && len(s.AllowedUsers)+len(s.AllowedOrgs) == 0,
		"team mode needs ALLOWED_GITHUB_USERS or ALLOWED_GITHUB_ORGS, to say who may enter")
	check(!s.Team && len(s.AllowedUsers) > 1,
		"ALLOWED_GITHUB_USERS names several users, but a personal server has one owner: use --team or HANGAR_TEAM=true")
	check(!s.Team && len(s.AllowedOrgs) > 0,
		"ALLOWED_GITHUB_ORGS admits several users, but a personal server has one owner: use --team or HANGAR_TEAM=true")
	check(s.GitHub.ClientSecret != "" && s.GitHub.ClientID == "", "GITHUB_CLIENT_SECRET needs GITHUB_CLIENT_ID")
	check(s.UsesAzure() && s.Secret == "", "Azure storage needs SESSION_SECRET, so that every instance has the same one")
	check(len(s.WorkerURLs) > 0 && s.WorkerKey == "", "HANGAR_WORKER_URLS needs HANGAR_WORKER_KEY, the same as on the workers")
	return errors.Join(errs...)
}

// CheckHosted is CheckFunctions for a function platform, which has no lasting disk and runs no worker.
func (s *Server) CheckHosted() error {
	errs := []error{s.CheckFunctions()}
	if !s.UsesAzure() {
		errs = append(errs, errors.New("a function's disk does not last: set AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING"))
	}
	if len(s.WorkerURLs) == 0 {
		errs = append(errs, errors.New("functions cannot run an agent: set HANGAR_WORKER_URLS to the address of each `hangar worker`"))
	}
	// Azure passes on the text of a reference that it could not resolve, and anyone could guess that secret.
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		if strings.HasPrefix(s.env.first(name), "@Microsoft.KeyVault(") {
			errs = append(errs, fmt.Errorf("%s was not read from Key Vault: check that the app's identity may read it, then restart the app", name))
		}
	}
	return errors.Join(errs...)
}

// CheckWorker reports what keeps a separate worker from starting.
func (s *Server) CheckWorker() error {
	if s.FunctionsURL == "" || s.WorkerKey == "" {
		return errors.New("a separate worker needs HANGAR_FUNCTIONS_URL and HANGAR_WORKER_KEY; `hangar serve` runs both parts without them")
	}
	for _, name := range []string{"SESSION_SECRET", "SESSION_SECRET_PREVIOUS", "AZURE_STORAGE_CONNECTION_STRING"} {
		if s.env.first(name) != "" {
			return fmt.Errorf("%s belongs to the functions alone: remove it from the worker, where agents run", name)
		}
	}
	return nil
}
