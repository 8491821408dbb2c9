package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/replica"
)

const defaultBundle = "hangar-sessions.tar.gz"

func bundleCommand(app *App) *cobra.Command {
	var out, upload string
	var exclude []string
	command := &cobra.Command{
		Use:   "bundle-sessions [--out FILE] [--upload URL]",
		Short: "Snapshot all sessions as one archive",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return app.bundle(c.Context(), out, upload, exclude) },
	}
	flags := command.Flags()
	flags.StringVar(&out, "out", "", "write the archive to this `file` (default "+defaultBundle+", or none with --upload)")
	flags.StringVar(&upload, "upload", "", "upload the archive to your own account on the server at this `URL`")
	flags.StringArrayVar(&exclude, "exclude", nil, "leave out sessions whose directory, title or id matches this `regexp`; may be repeated")
	return command
}

func (a *App) bundle(ctx context.Context, out, upload string, exclude []string) error {
	if out == "" && upload != "" {
		// An archive that nobody keeps would only take time and disk.
		return a.sync(ctx, upload, replica.Run{Push: true}, syncFlags{exclude: exclude})
	}
	if out == "" {
		out = defaultBundle
	}
	excluded, err := excluder(exclude)
	if err != nil {
		return err
	}
	h, err := a.Home()
	if err != nil {
		return err
	}
	// An earlier archive of that name stays until this one is whole.
	file, err := os.CreateTemp(filepath.Dir(out), ".hangar-*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", out, err)
	}
	defer os.Remove(file.Name())
	outcomes, err := replica.WriteBundle(ctx, h, file, excluded)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), out)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(a.Stdout, "Sessions in %s: %d.\n", out, len(outcomes))
	if upload != "" {
		err = a.sync(ctx, upload, replica.Run{Push: true}, syncFlags{from: out})
	}
	return errors.Join(err, replica.Failures(outcomes))
}

// pushBundle pushes an archive as a home that has never synced, so it can add to the server and take nothing away.
func (a *App) pushBundle(ctx context.Context, options replica.Options, archive string, run replica.Run) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(options.StateDir, "bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	options.Home, options.StateDir = home.Home{Dir: dir}, dir
	if err := replica.ExtractBundle(file, info.Size(), options.Home); err != nil {
		return fmt.Errorf("cannot use %s: %w", archive, err)
	}
	unpacked, err := replica.Open(options)
	if err != nil {
		return err
	}
	defer unpacked.Close()
	if run.IDs, err = unpacked.Resolve(ctx, run.IDs); err != nil {
		return err
	}
	return a.syncOnce(ctx, unpacked, run)
}
