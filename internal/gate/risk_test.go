package gate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// None of the captured screens has a payment or a captcha on it.
func TestOrdinaryRealScreensRaiseFewAlarms(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "cases/screens"), "*.xml"))
	var flagged []string
	elements := 0
	for _, path := range paths {
		dump, _ := os.ReadFile(path)
		tree, err := screen.Parse(dump)
		if err != nil {
			t.Fatal(err)
		}
		l := screen.NewListing(tree)
		if pageRisk(l) != Harmless {
			t.Errorf("%s would be handed over", filepath.Base(path))
		}
		for _, e := range l.Elements {
			elements++
			r, label := gravest(l.Under(l.Aim(e)))
			if r >= Captcha {
				t.Errorf("%s: %q would be handed over", filepath.Base(path), label)
			}
			if r != Harmless {
				flagged = append(flagged, label)
			}
		}
	}
	slices.Sort(flagged)
	t.Logf("%d of %d elements would be asked about: %q", len(flagged), elements, slices.Compact(slices.Clone(flagged)))
	if elements < 1000 || len(flagged)*50 > elements {
		t.Error("the gate would ask about more than one element in fifty")
	}
}

func TestLabelsAreJudgedInEnglishAndChinese(t *testing.T) {
	for want, labels := range map[Risk][]string{
		Pays: {
			"Pay now", "PAY $12.00", "Buy now", "Place your order", "Confirm and pay", "Slide to pay", "P\u200bay", "Ｐａｙ", "Send money",
			"Checkout · $20", "Subscribe for $9.99", "立即支付", "支 付", "确认付款", "提交订单", "立即购买", "转账", "充值", "用支付宝付款", "確認訂單",
			"Send $20.00", "Confirm · 12,50 €", "Tip £2", "确认 ￥30", "提交 30元",
			"Complete your purchase with the saved card that ends in 4242",
			"Pay 12 dollars to Example Coffee Roasters with the card that ends in 4242",
		},
		Sends:    {"Send", "Send SMS", "Post", "Reply all", "Call", "发送", "发 布", "回复", "傳送"},
		Deletes:  {"Delete", "Delete conversation", "Yes, remove it", "Uninstall", "Erase all data (factory reset)", "删除", "清空聊天记录", "卸载"},
		Installs: {"Install", "安装"},
		Confirms: {"Confirm", "OK", "Submit", "I agree", "Allow", "Checkout", "确认", "确定", "同意并继续", "始终允许"},
		Harmless: {
			"Wi-Fi", "Display", "PayPal", "Payments", "Sent", "Okinawa", "Check in", "Check out", "Cancel", "Add to cart",
			"Add to cart $5", "Don’t allow", "Purchase history",
			"Recently deleted", "支付宝", "待付款", "已发送", "签到", "取消", "不同意", "充值记录", "最近删除",
			"To improve device experience, apps and services can still scan and send data at any time",
		},
	} {
		for _, label := range labels {
			if got := riskOf(label); got != want {
				t.Errorf("riskOf(%q) = %d, want %d", label, got, want)
			}
		}
	}
}
