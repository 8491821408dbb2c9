package cloud

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// settings holds the variables that a template gives a program.
type settings map[string]string

func (s settings) environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		environ = append(environ, name+"="+s[name])
	}
	return environ
}

func azureFunctions(t rig.T) []string {
	names := find(t, `(?m)^ +([A-Z][A-Z0-9_]+):`, "infra/main.bicep", "bicep/functions.bicep")
	// The Functions host reads these.
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "APPLICATIONINSIGHTS_") })
}

func azureWorker(t rig.T) []string {
	return find(t, `name: '([A-Z][A-Z0-9_]+)'`, "bicep/worker-app.bicep")
}

func lambdaFunctions(t rig.T) []string {
	return find(t, `(?m)^ +([A-Z][A-Z0-9_]+):`, "infra/lambda.yaml")
}

// find returns the first group of each match in some files of the repository.
func find(t rig.T, pattern string, files ...string) (found []string) {
	t.Helper()
	for _, file := range files {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, file), -1)
		require.NotEmpty(t, matches, "%s has nothing like %s", file, pattern)
		for _, match := range matches {
			found = append(found, match[1])
		}
	}
	return found
}

func read(t rig.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(), file))
	require.NoError(t, err)
	return string(text)
}

// only returns the named variables, so that a program gets what its template gives it and nothing more.
func (s settings) only(t rig.T, names []string) settings {
	t.Helper()
	chosen := settings{}
	for _, name := range names {
		require.Contains(t, s, name, "a template sets a variable that has no value in this test")
		chosen[name] = s[name]
	}
	return chosen
}

// sample has a value for every variable of the templates, none of them the default.
func sample() settings {
	return settings{
		"HANGAR_TEAM":                     "true",
		"HOST":                            "0.0.0.0",
		"PORT":                            "3001",
		"BASE_URL":                        "https://functions.test",
		"GITHUB_CLIENT_ID":                "client",
		"GITHUB_CLIENT_SECRET":            "client secret",
		"GITHUB_REPO":                     "acme/app",
		"GH_TOKEN":                        "gho_alice",
		"ALLOWED_GITHUB_USERS":            "alice,bob",
		"ALLOWED_GITHUB_ORGS":             "acme",
		"SESSION_SECRET":                  "the session secret of this test",
		"SESSION_SECRET_PREVIOUS":         "the session secret before that",
		"HANGAR_WORKER_KEY":               "the worker key of this test",
		"HANGAR_WORKER_URL":               "https://worker.test",
		"HANGAR_WORKER_URLS":              "https://worker.test",
		"HANGAR_FUNCTIONS_URL":            "https://functions.test",
		"HANGAR_USER_MEMORY_MB":           "1536",
		"HANGAR_USER_DISK_MB":             "2048",
		"HANGAR_DATA_DIR":                 "/data",
		"COPILOT_HOME":                    "/copilot",
		"COPILOT_CLI_PATH":                "/runtime",
		"AZURE_STORAGE_ACCOUNT":           "account",
		"AZURE_CLIENT_ID":                 "identity",
		"AZURE_STORAGE_CONNECTION_STRING": "connection",
	}
}
