package shortcuts

import (
	"fmt"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func TestValueFitsOnlyARequestThatAsksNothingElse(t *testing.T) {
	for _, c := range []struct {
		task, request, value string
		fits                 bool
	}{
		{"Search for {v}", "Hello, could you find oat milk? Thanks.", "oat milk", true},
		{"Open the shop, search for {v}", "Open the shop, search for fish and chips", "fish and chips", true},
		{"Turn off {v}", "Disable Bluetooth", "Bluetooth", true},
		{"关闭{v}", "把蓝牙关掉就行", "蓝牙", true},
		{"搜索{v}", "你好，帮我搜一下不锈钢锅", "不锈钢锅", true},
		{"Call {v}", "Call Alice", "Al", false},
		{"Search for {v}", "Search for milk, add it to the cart", "milk", false},
		{"Search for {v}", "Search for milk. Buy the first one", "milk", false},
		{"Search for {v}", "Search for milk then turn on Wi-Fi", "milk then turn on Wi-Fi", false},
		{"Search for {v}", "Search for milk and buy it", "milk and buy it", false},
		{"Search for {v}", "Search for milk if we have none", "milk if we have none", false},
		{"搜索{v}", "搜索牛奶，加入购物车", "牛奶", false},
		{"搜索{v}", "搜索牛奶并下单", "牛奶并下单", false},
		{"打开{v}", "电量不到20%就打开省电模式", "省电模式", false},
		{"Turn on {v}", "Turn on Battery Saver below 20%", "Battery Saver", false},
		{"Turn on {v}", "Deactivate Bluetooth", "Bluetooth", false},
		{"Lock {v}", "Unlock the garage", "the garage", false},
		{"打开{v}", "停用蓝牙", "蓝牙", false},
		{"关闭{v}", "先不关蓝牙", "蓝牙", false},
		{"Archive {v}", "Unarchive Alice", "Alice", false},
		{"Remove {v}", "Don't touch the milk", "the milk", false},
		{"删除{v}", "别动牛奶", "牛奶", false},
	} {
		body := fmt.Sprintf("description: %q\nparams: [v]\nsteps: [{tool: ui.tap, target: {label: '{v}'}}]", c.task)
		s := Shortcut{file: must.Get(parse("f.yaml", body))}
		if _, fits := s.Fit(c.request, []string{c.value}); fits != c.fits {
			t.Errorf("%q with %q fits %q: %v", c.task, c.value, c.request, fits)
		}
	}
}
