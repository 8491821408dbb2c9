package protocol

// The requests that look repositories up on GitHub, as the user.
const (
	// OpRepositories: no arguments, a list of Repository.
	OpRepositories Op = "repositories"
	// OpBranches: RepositoryArgs, Branches.
	OpBranches Op = "branches"
)

// Repository is one on which a session can be started.
type Repository struct {
	// Name is owner/name.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Private     bool   `json:"private,omitempty"`
}

// RepositoryArgs names a repository as owner/name.
type RepositoryArgs struct {
	Repository string `json:"repository"`
}

// Branches are those of a repository.
type Branches struct {
	Default string   `json:"default"`
	Others  []string `json:"others,omitempty"`
}
