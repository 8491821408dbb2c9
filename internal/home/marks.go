package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"
)

// MarksFile holds a session's pin and tags. It is in the session's folder so that it syncs.
const MarksFile = "hangar-marks.json"

const marksVersion = 1

// Marks are a session's pin and tags. Each remembers when it was last set or taken off, so that the edits
// of two replicas merge to the same result in any order.
type Marks struct {
	Version int             `json:"version"`
	Pin     Mark            `json:"pin,omitzero"`
	Tags    map[string]Mark `json:"tags,omitempty"`
}

// Mark is on or off since a time in Unix milliseconds.
type Mark struct {
	On bool  `json:"on"`
	At int64 `json:"at"`
}

// turned is later than m even if this machine's clock is behind the one that set m.
func (m Mark) turned(on bool, now time.Time) Mark {
	if m.On == on {
		return m
	}
	return Mark{On: on, At: max(now.UnixMilli(), m.At+1)}
}

func later(a, b Mark) Mark {
	if b.At > a.At || b.At == a.At && b.On {
		return b
	}
	return a
}

// ParseMarks reads the content of a MarksFile.
func ParseMarks(data []byte) (Marks, error) {
	var m Marks
	if err := json.Unmarshal(data, &m); err != nil {
		return Marks{}, fmt.Errorf("%s is damaged; delete it to start afresh: %w", MarksFile, err)
	}
	if m.Version != marksVersion {
		return Marks{}, fmt.Errorf("%s has version %d, and this Hangar knows version %d. Update Hangar", MarksFile, m.Version, marksVersion)
	}
	return m, nil
}

// Bytes returns the content of a MarksFile. Equal marks give equal bytes.
func (m Marks) Bytes() []byte {
	m.Version = marksVersion
	data, _ := json.Marshal(m) // Nothing in Marks can fail to encode.
	return append(data, '\n')
}

// Marks reads the session's pin and tags.
func (s *Session) Marks() (Marks, error) {
	data, err := s.ReadFile(MarksFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Marks{}, nil
	}
	if err != nil {
		return Marks{}, err
	}
	return ParseMarks(data)
}

// TagNames returns the tags that are on, sorted.
func (m Marks) TagNames() []string {
	var names []string
	for name, mark := range m.Tags {
		if mark.On {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// SetPinned pins or unpins.
func (m *Marks) SetPinned(on bool, now time.Time) { m.Pin = m.Pin.turned(on, now) }

// SetTags turns these tags on and all others off.
func (m *Marks) SetTags(names []string, now time.Time) {
	for _, name := range slices.Concat(m.TagNames(), names) {
		m.setTag(name, m.Tags[name].turned(slices.Contains(names, name), now))
	}
}

// Merge takes in another replica's marks. For the pin and for each tag, the later edit wins.
func (m *Marks) Merge(other Marks) {
	m.Pin = later(m.Pin, other.Pin)
	for name, mark := range other.Tags {
		m.setTag(name, later(m.Tags[name], mark))
	}
}

func (m *Marks) setTag(name string, mark Mark) {
	if m.Tags == nil {
		m.Tags = map[string]Mark{}
	}
	m.Tags[name] = mark
}
