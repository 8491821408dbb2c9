package socket

import (
	"cmp"

	"github.com/hangar-project/hangar/internal/protocol"
)

// View is a viewer's copy of a session.
type View struct {
	Session protocol.Session
	Items   []protocol.Item
	// Before is the place before the first item, and Cursor what to watch from after a lost connection.
	Before, Cursor string
}

// Apply takes the next update.
func (v *View) Apply(update *protocol.Update) {
	v.Cursor = update.Cursor
	if update.Session != nil {
		v.Session = *update.Session
	}
	if update.Snapshot != nil {
		v.Items, v.Before = update.Snapshot.Items, update.Snapshot.Before
	}
	for _, change := range update.Changes {
		if change.Put != nil {
			if item := v.find(change.Put.ID); item != nil {
				*item = *change.Put
			} else {
				v.Items = append(v.Items, *change.Put)
			}
		} else if item := v.find(change.To); item != nil {
			item.Text += change.Add
			item.Status = cmp.Or(change.End, item.Status)
		}
	}
}

func (v *View) find(id string) *protocol.Item {
	for i := len(v.Items) - 1; i >= 0; i-- {
		if v.Items[i].ID == id {
			return &v.Items[i]
		}
	}
	return nil
}
