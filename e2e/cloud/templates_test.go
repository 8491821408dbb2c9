package cloud

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/config"
)

func load(t *testing.T, s settings) *config.Server {
	c, err := config.LoadServer(s.environ(), "")
	require.NoError(t, err)
	return c
}

func TestTemplatesSetWhatTheProgramsNeedAndNothingElse(t *testing.T) {
	image := slices.DeleteFunc(find(t, `(?m)^(?:ENV |\t)([A-Z_]+)=`, "infra/Dockerfile"), func(name string) bool { return name == "PATH" || name == "LANG" })
	compose := find(t, `(?m)^ +([A-Z][A-Z_]+):`, "compose.yaml", "infra/compose.modes.yaml")
	for name, program := range map[string]struct {
		names, required []string
		check           func(*config.Server) error
	}{
		"Azure's functions":  {azureFunctions(t), []string{"HANGAR_TEAM", "BASE_URL", "AZURE_CLIENT_ID"}, (*config.Server).CheckHosted},
		"Azure's worker":     {slices.Concat(image, azureWorker(t)), []string{"HANGAR_TEAM", "HOST", "HANGAR_WORKER_URL", "GITHUB_REPO"}, (*config.Server).CheckWorker},
		"Lambda's functions": {lambdaFunctions(t), []string{"HANGAR_TEAM"}, (*config.Server).CheckHosted},
		"compose":            {slices.DeleteFunc(compose, func(name string) bool { return name == "HANGAR_TEAM" }), []string{"HOST"}, (*config.Server).CheckFunctions},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, program.check(load(t, sample().only(t, program.names))))
			require.Subset(t, program.names, program.required)
			effect := func(s settings) string {
				c := load(t, s)
				fields, err := json.Marshal(c)
				require.NoError(t, err)
				return string(fields) + c.EnvToken()
			}
			for name, value := range sample().only(t, program.names) {
				require.NotEqual(t, effect(settings{}), effect(settings{name: value}), "Hangar does not read %s", name)
			}
		})
	}
}

func TestHostedFunctionsRefuseWhatWouldLoseDataOrOpenIt(t *testing.T) {
	for change, message := range map[[2]string]string{
		{"AZURE_STORAGE_ACCOUNT", ""}: "disk does not last",
		{"HANGAR_WORKER_URLS", ""}:    "cannot run an agent",
		{"SESSION_SECRET", "@Microsoft.KeyVault(VaultName=hangar;SecretName=session-secret)"}: "SESSION_SECRET was not read from Key Vault",
	} {
		s := sample().only(t, azureFunctions(t))
		s[change[0]] = change[1]
		require.ErrorContains(t, load(t, s).CheckHosted(), message)
	}
}

// azd's own schema accepts any host and any language.
func TestAzureYAMLNamesWhatExists(t *testing.T) {
	type bySystem map[string]struct {
		Shell, Run  string
		Interactive bool
	}
	type hooks map[string]bySystem
	var project struct {
		Name             string
		RequiredVersions struct{ Azd string } `yaml:"requiredVersions"`
		Hooks            hooks
		Services         map[string]struct {
			Host, Language, Project, Dist string
			Hooks                         hooks
			Docker                        struct {
				Path        string
				RemoteBuild bool `yaml:"remoteBuild"`
			}
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(read(t, "azure.yaml")))
	decoder.KnownFields(true)
	require.NoError(t, decoder.Decode(&project))
	require.Len(t, project.Services, 2)

	functions := project.Services[find(t, `'azd-service-name': '(\w+)'`, "bicep/functions.bicep")[0]]
	require.Equal(t, "function custom .", functions.Host+" "+functions.Language+" "+functions.Project)
	require.Equal(t, "dist/"+find(t, `"([\w-]+azure\.zip)"`, "scripts/pack/main.go")[0], functions.Dist)

	// azd looks for infra/worker.bicep, and names the image's variable, after the service.
	worker := project.Services["worker"]
	require.Equal(t, "containerapp docker .", worker.Host+" "+worker.Language+" "+worker.Project)
	require.True(t, worker.Docker.RemoteBuild)
	require.FileExists(t, filepath.Join(rig.Root(), worker.Docker.Path))

	for _, hook := range []bySystem{functions.Hooks["prepackage"], project.Hooks["postdeploy"]} {
		require.Equal(t, "sh pwsh", hook["posix"].Shell+" "+hook["windows"].Shell)
		require.Equal(t, hook["posix"].Run, hook["windows"].Run)
		require.FileExists(t, filepath.Join(rig.Root(), strings.Fields(hook["posix"].Run)[2], "main.go"))
	}
}

func TestParametersAreWired(t *testing.T) {
	known := append(find(t, `(?m)^output (\w+)`, "infra/main.bicep"), "AZURE_ENV_NAME", "AZURE_LOCATION", "SERVICE_WORKER_IMAGE_NAME")
	// asked returns the parameters that have no value until someone gives one.
	asked := func(template string) (names []string) {
		var file struct {
			Parameters map[string]struct{ Value string }
		}
		require.NoError(t, json.Unmarshal([]byte(read(t, template+".parameters.json")), &file))
		require.Subset(t, find(t, `(?m)^param (\w+)`, template+".bicep"), slices.Collect(maps.Keys(file.Parameters)))
		for _, name := range find(t, `(?m)^param (\w+) \w+$`, template+".bicep") {
			variable := strings.Trim(file.Parameters[name].Value, "${}")
			if !slices.Contains(known, variable) && !strings.Contains(variable, "=") {
				names = append(names, name)
			}
		}
		return names
	}
	require.Equal(t, []string{"githubClientId", "whoMaySignIn"}, asked("infra/main"))
	require.Empty(t, asked("infra/worker"))
}

func TestTheImageHasThePinnedRuntimeAndAllOfTheSource(t *testing.T) {
	require.Equal(t, find(t, `RuntimeVersion = "(.+)"`, "worker/internal/agent/install.go"), find(t, `ARG RUNTIME_VERSION=(.+)`, "infra/Dockerfile"))
	require.Equal(t, find(t, `(?m)^go (\d+\.\d+)`, "go.mod"), find(t, `FROM golang:([\d.]+)`, "infra/Dockerfile"))

	cmd := exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}} {{end}}{{end}}`, "./cmd/hangar")
	cmd.Dir = rig.Root()
	files, err := cmd.Output()
	require.NoError(t, err)
	sent := find(t, `(?m)^!(.+)`, ".dockerignore")
	for file := range strings.FieldsSeq(strings.ReplaceAll(string(files), rig.Root()+"/", "")) {
		require.True(t, slices.ContainsFunc(sent, func(path string) bool { return strings.HasPrefix(file+"/", path+"/") }), ".dockerignore leaves out %s", file)
	}
}

func TestComposeExposesNothingMore(t *testing.T) {
	var compose, modes struct {
		Services map[string]struct {
			Ports   []string
			Volumes []any
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "compose.yaml")), &compose))
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "infra/compose.modes.yaml")), &modes))
	service := compose.Services["hangar"]
	require.Len(t, service.Ports, 1)
	require.Regexp(t, `^127\.0\.0\.1:`, service.Ports[0])
	require.Empty(t, service.Volumes)
	require.Equal(t, []any{"team-data:/data"}, modes.Services["team-true"].Volumes)
	require.NotContains(t, read(t, "infra/compose.modes.yaml"), "docker.sock")
}
