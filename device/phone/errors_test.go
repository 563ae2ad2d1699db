package phone

import (
	"fmt"
	"testing"
)

func TestNotDoneSurvivesWrappingButNotAnEarlierEffect(t *testing.T) {
	err := fmt.Errorf("tap: %w", NotDone(ErrOffline))
	if !IsNotDone(err) || IsNotDone(ErrOffline) || IsNotDone(Unknown(err)) || !IsAway(Unknown(err)) {
		t.Error("the marks are mixed up")
	}
}
