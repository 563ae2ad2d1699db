package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAServicesErrorFileDoesNotGrowWithTheLog(t *testing.T) {
	cfg := newSite(t).config()
	if err := cfg.Home.Make(); err != nil {
		t.Fatal(err)
	}
	for name, wantRecords := range map[string]bool{"stderr.log": false, "chosen.log": true} {
		console, err := os.Create(filepath.Join(cfg.Home.Logs(), name))
		if err != nil {
			t.Fatal(err)
		}
		log, file := new(app).newLogger(cfg, console)
		log.Info("connected")
		file.Close()
		console.Close()
		if written, _ := os.ReadFile(console.Name()); len(written) > 0 != wantRecords {
			t.Errorf("%s holds %q", name, written)
		}
	}
}
