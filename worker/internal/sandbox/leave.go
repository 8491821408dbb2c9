package sandbox

import "context"

// Remember keeps a grant for Audit.
func (b *Box) Remember(grant string) error {
	if b.member == nil {
		return nil
	}
	b.member.record.Grant = grant
	return b.member.save()
}

// Audit asks about a user who is not loaded, with their last grant, and removes their data if they have deleted
// their account. The question also returns the grant for next time.
func (t *Team) Audit(id int64, ask func(grant string) (next string, deleted bool)) error {
	asked, err := readRecord(t.folder(id))
	if err != nil || asked.Grant == "" {
		return err
	}
	next, deleted := ask(asked.Grant)
	m, err := claim(atOnce(), t.folder(id))
	if err != nil {
		return nil //nolint:nilerr // The user has come back, and will be asked about.
	}
	defer m.release()
	switch {
	case m.record != asked, next == asked.Grant && !deleted:
		return nil
	case deleted:
		return m.wipe()
	default:
		m.record.Grant = next
		return m.save()
	}
}

// Discard is Close for a user who has deleted their account.
func (b *Box) Discard() error {
	defer b.Close()
	if b.member == nil {
		return nil
	}
	b.Sweep()
	return b.member.wipe()
}

// Dir is the folder that SweepAbandoned takes.
func (t *Team) Dir() string { return t.dir }

// SweepAbandoned kills the processes of the users in a team's folder whom no worker has loaded.
func SweepAbandoned(dir string) {
	t := &Team{dir: dir}
	for _, id := range t.Users() {
		if m, err := claim(atOnce(), t.folder(id)); err == nil {
			sweepUID(m.record.UID)
			m.release()
		}
	}
}

// atOnce is a context that leaves no time to wait.
func atOnce() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
