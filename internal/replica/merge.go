package replica

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

const planDivider = "\n\n---\n\n_This plan was also edited on another device. That version follows._\n\n"

// merge combines a file that both sides changed. Merging the result with either side again changes
// nothing, so retries and third replicas add no more.
func (j *job) merge(in *incoming) error {
	name := in.file.Path
	if combine := combinerFor(name); combine != nil {
		ours, ourErr := j.folder.ReadFile(name)
		theirs, theirErr := j.stage.ReadFile(in.staged())
		if ourErr == nil && theirErr == nil {
			if merged, err := combine(ours, theirs); err == nil {
				return j.folder.Replace(name, merged)
			}
		}
	}
	return j.keepBoth(in)
}

func combinerFor(name string) func(ours, theirs []byte) ([]byte, error) {
	switch name {
	case home.PlanFile:
		return mergePlans
	case home.MarksFile:
		return mergeMarks
	case protocol.JournalFile:
		return mergeLines
	}
	return nil
}

// keepBoth gives the name to the server's file, and keeps this side's under one made from its content.
func (j *job) keepBoth(in *incoming) error {
	name := in.file.Path
	extension := path.Ext(name)
	aside := strings.TrimSuffix(name, extension) + ".conflict-" + j.local(name).Hash[:8] + extension
	err := j.folder.ReplaceWith(aside, func(w io.Writer) error {
		_, _, err := j.copyFile(w, name)
		return err
	})
	if err != nil {
		return err
	}
	return j.replace(in)
}

func mergePlans(ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Contains(theirs, bytes.TrimSpace(ours)):
		return theirs, nil
	case bytes.Contains(ours, bytes.TrimSpace(theirs)):
		return ours, nil
	}
	return slices.Concat(bytes.TrimSpace(theirs), []byte(planDivider), ours), nil
}

func mergeMarks(ours, theirs []byte) ([]byte, error) {
	marks, err := home.ParseMarks(ours)
	if err != nil {
		return nil, err
	}
	other, err := home.ParseMarks(theirs)
	marks.Merge(other)
	return marks.Bytes(), err
}

func mergeLines(ours, theirs []byte) ([]byte, error) {
	var merged []byte
	seen := map[string]bool{"": true}
	for line := range strings.SplitSeq(string(theirs)+"\n"+string(ours), "\n") {
		if !seen[line] {
			seen[line], merged = true, append(append(merged, line...), '\n')
		}
	}
	return merged, nil
}

func ownName(w home.Workspace) string {
	if w.UserNamed {
		return w.Name
	}
	return ""
}

// installWorkspace takes the server's workspace.yaml, but for this side's rename and its working directory.
func (j *job) installWorkspace(in *incoming) error {
	text, err := j.stage.ReadFile(in.staged())
	theirs, parseErr := home.ParseWorkspace(text)
	ours, changes := j.workspace, map[string]string{}
	if err != nil || parseErr != nil {
		if err = j.keepOrReplace(in); err == nil {
			j.agree(home.WorkspaceFile, in.file.Hash)
		}
		return err
	}
	if ours.Cwd != "" && ours.Cwd != theirs.Cwd {
		changes["cwd"], changes["git_root"] = ours.Cwd, ours.GitRoot
	}
	name := mergeNames(j.rec.Agreed[home.WorkspaceFile].Name, ownName(ours), ownName(theirs))
	renamed := name != ownName(theirs)
	if renamed {
		changes["name"] = name
	}
	if len(changes) > 0 {
		if text, err = home.EditWorkspace(text, changes); err != nil {
			return err
		}
	}
	if err := j.folder.Replace(home.WorkspaceFile, text); err != nil {
		return err
	}
	// The agreement is on the server's name. A file with another name is left to be pushed.
	j.workspace = theirs
	if j.agree(home.WorkspaceFile, frame.Hash(text)); renamed {
		j.agree(home.WorkspaceFile, in.file.Hash)
	}
	j.workspace, err = home.ParseWorkspace(text)
	j.Title = j.workspace.Title(j.ID, "")
	return err
}

func (j *job) keepOrReplace(in *incoming) error {
	if in.merge {
		return j.keepBoth(in)
	}
	return j.replace(in)
}

// mergeNames keeps both names if both sides gave a new one. An empty name is none of the user's.
func mergeNames(base, ours, theirs string) string {
	const divider = " / "
	switch {
	case ours == "" || ours == base && theirs != "" || strings.Contains(divider+theirs+divider, divider+ours+divider):
		return theirs
	case theirs == "" || theirs == base || strings.Contains(divider+ours+divider, divider+theirs+divider):
		return ours
	}
	return theirs + divider + ours
}
