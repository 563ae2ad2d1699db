package adb

import (
	"slices"
	"strings"
)

// A right is something that a vendor may withhold from the shell until its owner flips a switch.
type right int

const (
	toInject right = iota
	toWriteSettings
	toInstall
)

// A vendor names, for each right, its switch in Developer options.
type vendor struct {
	brands   []string
	switches map[right]string
}

const (
	xiaomiSecurity    = `"USB debugging (Security settings)" (USB 调试（安全设置）)`
	colorOSMonitoring = `"Disable permission monitoring" (禁止权限监控)`
)

var vendors = []vendor{
	{[]string{"Xiaomi", "Redmi", "POCO"}, map[right]string{
		toInject: xiaomiSecurity, toWriteSettings: xiaomiSecurity, toInstall: `"Install via USB" (USB 安装)`,
	}},
	{[]string{"OPPO", "realme", "OnePlus"}, map[right]string{
		toInject: colorOSMonitoring, toWriteSettings: colorOSMonitoring,
	}},
}

// fix says which switch grants a right on a phone of this brand. For a brand
// that is not in the table, or none, it gives every vendor's.
func (r right) fix(brand string) string {
	var all []string
	for _, v := range vendors {
		name := v.switches[r]
		if name == "" {
			continue
		}
		if slices.ContainsFunc(v.brands, func(b string) bool { return strings.EqualFold(b, brand) }) {
			return "in Developer options, turn on " + name
		}
		all = append(all, name+" on "+strings.Join(v.brands, ", "))
	}
	return "in Developer options, turn on " + strings.Join(all, "; or ")
}

// A withheldError is a failure that one of the vendor's switches mends.
type withheldError struct {
	cause error
	right right
}

func (e withheldError) Error() string { return e.advise("") }

func (e withheldError) Unwrap() error { return e.cause }

func (e withheldError) advise(brand string) string {
	return e.cause.Error() + ": " + e.right.fix(brand)
}
