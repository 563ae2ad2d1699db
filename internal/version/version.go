// Package version says which hermesd this is.
package version

// Number is the version. A release build sets it with -ldflags -X.
var Number = "0.1.0"
