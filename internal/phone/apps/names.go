package apps

import "strings"

type knownApp struct {
	names    []string // English, Chinese, then any others
	packages []string // the commonest first
}

// knownApps yields the rows of appTable, which stays text until it is needed.
func knownApps(yield func(knownApp) bool) {
	for line := range strings.Lines(strings.TrimSpace(appTable)) {
		names, packages, _ := strings.Cut(line, " = ")
		if !yield(knownApp{strings.Split(names, ", "), strings.Fields(packages)}) {
			return
		}
	}
}

// appTable exists because Android's shell lists packages without their labels.
const appTable = `
Settings, 设置, 系统设置, 設定 = com.android.settings
Camera, 相机, 照相机 = com.android.camera com.android.camera2 com.google.android.GoogleCamera com.huawei.camera com.hihonor.camera com.sec.android.app.camera com.oplus.camera com.oppo.camera com.oneplus.camera
Gallery, 相册, 图库, Photos, 照片 = com.miui.gallery com.android.gallery3d com.android.gallery com.huawei.photos com.hihonor.photos com.sec.android.gallery3d com.coloros.gallery3d com.vivo.gallery
Google Photos, Google 相册, Photos, 相册 = com.google.android.apps.photos
Phone, 电话, Dialer, 拨号 = com.google.android.dialer com.android.dialer com.samsung.android.dialer
Contacts, 联系人, 通讯录 = com.android.contacts com.google.android.contacts com.huawei.contacts com.hihonor.contacts com.samsung.android.app.contacts
Messages, 短信, 信息, SMS = com.android.mms com.google.android.apps.messaging com.android.messaging com.samsung.android.messaging com.hihonor.mms
Clock, 时钟, 闹钟, Alarm = com.android.deskclock com.google.android.deskclock com.huawei.deskclock com.hihonor.deskclock com.sec.android.app.clockpackage com.coloros.alarmclock com.android.BBKClock
Calendar, 日历 = com.android.calendar com.google.android.calendar com.xiaomi.calendar com.huawei.calendar com.samsung.android.calendar com.coloros.calendar com.bbk.calendar
Calculator, 计算器 = com.android.calculator2 com.google.android.calculator com.miui.calculator com.huawei.calculator com.sec.android.app.popupcalculator com.coloros.calculator com.android.bbkcalculator
Files, 文件管理, 文件, File Manager = com.android.documentsui com.google.android.documentsui com.google.android.apps.nbu.files com.android.fileexplorer com.huawei.filemanager com.sec.android.app.myfiles com.coloros.filemanager com.android.filemanager
Notes, 笔记, 便签, 备忘录 = com.miui.notes com.huawei.notepad com.samsung.android.app.notes com.coloros.note com.android.notes
Weather, 天气 = com.miui.weather2 com.huawei.android.totemweather com.coloros.weather2 com.vivo.weather com.google.android.apps.weather
Browser, 浏览器 = com.android.browser com.huawei.browser com.sec.android.app.sbrowser com.heytap.browser com.vivo.browser com.mi.globalbrowser
App Store, 应用商店, 应用市场, 软件商店 = com.xiaomi.market com.huawei.appmarket com.heytap.market com.bbk.appstore com.sec.android.app.samsungapps
Play Store, Play 商店, Google Play, App Store = com.android.vending
Chrome, Chrome, Google Chrome, 谷歌浏览器, Browser, 浏览器 = com.android.chrome
Firefox, 火狐 = org.mozilla.firefox
Edge, Edge = com.microsoft.emmx
Quark, 夸克 = com.quark.browser
Termux, Termux = com.termux
WeChat, 微信, Weixin = com.tencent.mm
WeCom, 企业微信, WeChat Work = com.tencent.wework
QQ, QQ = com.tencent.mobileqq
Feishu, 飞书 = com.ss.android.lark
Lark, Lark = com.larksuite.suite
DingTalk, 钉钉, DingDing = com.alibaba.android.rimet
Tencent Meeting, 腾讯会议 = com.tencent.wemeet.app
Alipay, 支付宝 = com.eg.android.AlipayGphone
UnionPay, 云闪付 = com.unionpay
Taobao, 淘宝, 手机淘宝 = com.taobao.taobao
Tmall, 天猫 = com.tmall.wireless
Xianyu, 闲鱼 = com.taobao.idlefish
JD, 京东, Jingdong = com.jingdong.app.mall
Pinduoduo, 拼多多 = com.xunmeng.pinduoduo
Meituan, 美团 = com.sankuai.meituan
Meituan Waimai, 美团外卖 = com.sankuai.meituan.takeoutnew
Dianping, 大众点评 = com.dianping.v1
Ele.me, 饿了么 = me.ele
Cainiao, 菜鸟 = com.cainiao.wireless
Douyin, 抖音 = com.ss.android.ugc.aweme
Douyin Lite, 抖音极速版 = com.ss.android.ugc.aweme.lite
Kuaishou, 快手 = com.smile.gifmaker
Bilibili, 哔哩哔哩, B站 = tv.danmaku.bili
RedNote, 小红书, Xiaohongshu = com.xingin.xhs
Weibo, 微博 = com.sina.weibo
Zhihu, 知乎 = com.zhihu.android
Douban, 豆瓣 = com.douban.frodo
Toutiao, 今日头条, 头条 = com.ss.android.article.news
Baidu, 百度 = com.baidu.searchbox
Baidu Netdisk, 百度网盘 = com.baidu.netdisk
Baidu Maps, 百度地图, Maps, 地图 = com.baidu.BaiduMap
Amap, 高德地图, 高德, Gaode, Maps, 地图 = com.autonavi.minimap
DiDi, 滴滴出行, 滴滴 = com.sdu.didi.psnger
Railway 12306, 铁路12306, 12306 = com.MobileTicket
Ctrip, 携程旅行, 携程 = ctrip.android.view
58.com, 58同城 = com.wuba
NetEase Music, 网易云音乐, 网易云 = com.netease.cloudmusic
QQ Music, QQ音乐 = com.tencent.qqmusic
Ximalaya, 喜马拉雅 = com.ximalaya.ting.android
iQIYI, 爱奇艺 = com.qiyi.video
Tencent Video, 腾讯视频 = com.tencent.qqlive
Youku, 优酷 = com.youku.phone
WeRead, 微信读书 = com.tencent.weread
Mi Home, 米家 = com.xiaomi.smarthome
WPS Office, WPS = cn.wps.moffice_eng
China Mobile, 中国移动 = com.greenpoint.android.mc10086.activity
China Unicom, 中国联通 = com.sinovatech.unicom.ui
China Telecom, 中国电信 = com.ct.client
Gmail, Gmail = com.google.android.gm
Google, Google, 谷歌 = com.google.android.googlequicksearchbox
Google Maps, 谷歌地图, Maps, 地图 = com.google.android.apps.maps
Google Drive, Google 云端硬盘, Drive = com.google.android.apps.docs
Google Keep, Google Keep, Keep Notes = com.google.android.keep
Google Wallet, Google 钱包, Wallet = com.google.android.apps.walletnfcrel
YouTube, YouTube, 油管 = com.google.android.youtube
YouTube Music, YouTube Music, YT Music = com.google.android.apps.youtube.music
Discord, Discord = com.discord
WhatsApp, WhatsApp = com.whatsapp
Telegram, Telegram, 电报 = org.telegram.messenger org.telegram.messenger.web
Signal, Signal = org.thoughtcrime.securesms
Slack, Slack = com.Slack
Teams, Teams, Microsoft Teams = com.microsoft.teams
Outlook, Outlook = com.microsoft.office.outlook
Zoom, Zoom = us.zoom.videomeetings
LINE, LINE = jp.naver.line.android
Facebook, Facebook, 脸书 = com.facebook.katana
Messenger, Messenger = com.facebook.orca
Instagram, Instagram = com.instagram.android
X, X, Twitter, 推特 = com.twitter.android
TikTok, TikTok = com.zhiliaoapp.musically com.ss.android.ugc.trill
Reddit, Reddit = com.reddit.frontpage
LinkedIn, 领英 = com.linkedin.android
Spotify, Spotify = com.spotify.music
Netflix, Netflix, 奈飞 = com.netflix.mediaclient
Amazon, 亚马逊, Amazon Shopping = com.amazon.mShop.android.shopping
PayPal, PayPal = com.paypal.android.p2pmobile
Uber, 优步 = com.ubercab
Duolingo, 多邻国 = com.duolingo
`
