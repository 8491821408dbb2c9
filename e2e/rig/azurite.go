package rig

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
)

// Azurite starts an empty, in-memory Azure Blob emulator and returns its connection string. It takes a second or
// two to start, so let subtests share one, with a container each.
func Azurite(t T) string {
	t.Helper()
	const account = "hangar"
	key := base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	cmd := exec.Command("node", tool(t, "azurite", "dist", "src", "blob", "main.js"),
		"--blobHost", "127.0.0.1", "--blobPort", "0",
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+account+":"+key)
	url := start(t, cmd).Await(`listens on (http://\S+)\n`)[1]
	return fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s/%[1]s;", account, key, url)
}
