package phone

import (
	"strconv"
	"strings"

	"slices"

	"unicode"
)

// AppID names one installed copy of an app. The main copy goes by its package.
// A dual app or a work profile's belongs to another Android user, has its own
// account, and is another app to us: "com.tencent.mm@999".
func AppID(pkg string, user int) string {
	if user <= 0 { // a negative one stands for all users
		return pkg
	}
	return pkg + "@" + strconv.Itoa(user)
}

// SplitApp undoes AppID. A name with no valid user is returned whole.
func SplitApp(id string) (pkg string, user int) {
	pkg, number, _ := strings.Cut(id, "@")
	user, err := strconv.Atoi(number)
	if err != nil || AppID(pkg, user) != id {
		return id, 0
	}
	return pkg, user
}

// PackageOf is the package of any copy of an app.
func PackageOf(id string) string {
	pkg, _ := SplitApp(id)
	return pkg
}

// ValidApp reports whether s has the form that AppID gives.
func ValidApp(s string) bool { return ValidPackage(PackageOf(s)) }

// ValidPackage reports whether s has the form of an Android package name.
func ValidPackage(s string) bool {
	words := strings.Split(s, ".")
	return len(words) > 1 && len(s) < 256 && !slices.ContainsFunc(words, func(w string) bool {
		return w == "" || strings.ContainsFunc(w, func(r rune) bool {
			return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
	})
}
