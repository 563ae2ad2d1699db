package cron

import "testing"

func TestAJobCanBeGrantedADualApp(t *testing.T) {
	if !isGrantable("com.tencent.mm@999") {
		t.Error("a second copy of an app was refused")
	}
}
