package idle

import (
	"slices"
	"testing"
)

func TestOnlyWhatAFileCanRestoreIsUnmapped(t *testing.T) {
	mapping := func(header, anonymous, swap string) string {
		return header + "\nRss:    8 kB\nAnonymous:    " + anonymous + " kB\nSwap:    " + swap + " kB\nSwapPss:    0 kB\nVmFlags: rd mr\n"
	}
	got := unchangedFiles(mapping("1000-2000 r-xp 00000000 fe:00 7    /bin/hermesd", "0", "0") +
		mapping("2000-3000 r--p 00001000 fe:00 7    /bin/hermesd", "0", "0") +
		mapping("3000-4000 r--p 00002000 fe:00 7    /bin/hermesd", "4", "0") + // relocated
		mapping("4000-5000 r--p 00003000 fe:00 7    /bin/hermesd", "0", "4") + // and then swapped out
		mapping("5000-6000 rw-p 00004000 fe:00 7    /bin/hermesd", "0", "0") +
		mapping("6000-7000 r--s 00000000 fe:00 8    /home/hermesd.db-shm", "0", "0") +
		mapping("7000-8000 r-xp 00000000 00:00 0    [vdso]", "0", "0"))
	if want := []region{{0x1000, 0x2000}, {0x2000, 0x3000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
