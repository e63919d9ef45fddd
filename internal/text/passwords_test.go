package text_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func TestWithoutPasswords(t *testing.T) {
	for message, want := range map[string]string{
		"redis://h1:6379/0,redis://u:s3cret@h2": "redis://h1:6379/0,redis://u:***@h2",
		"db://u:it's3cret@h":                    "db://u:***@h",
		"http://api:8080?user=a@b.c":            "http://api:8080?user=a@b.c",
		"dial amqp://u:s3cret@h failed":         "dial amqp://u:***@h failed",
		"db://u:p@ss/w0rd@h/db":                 "db://u:***@h/db",
		`host=h password="two words" user=u`:    "host=h password=*** user=u",
		"Endpoint=e;SharedAccessKey=abc;Q=q":    "Endpoint=e;SharedAccessKey=***;Q=q",
		"https://registry:5000/app@sha256:abc":  "https://registry:5000/app@sha256:abc",
		"login as u, password: s3cret failed":   "login as u, password: *** failed",
		`get password: secret "db1" not found`:  `get password: secret "db1" not found`,
		"get token: 403 Forbidden":              "get token: 403 Forbidden",
		"http://10.0.0.1:8080/ready":            "http://10.0.0.1:8080/ready",

		"db://u:2024,s3cret@h":               "db://u:***@h",
		"db://u:12?abc@h":                    "db://u:***@h",
		`sent {"dbPassword" : "two words"}`:  `sent {"dbPassword" : ***}`,
		`body "{\"token\":\"abc\"}"`:         `body "{\"token\":***}"`,
		`{"password":"ab\"cd", "n":1}`:       `{"password":***, "n":1}`,
		`{"n":1,"password":123456}`:          `{"n":1,"password":***}`,
		`{'password': 'abc'}`:                `{'password': ***}`,
		`password: "s3cret"`:                 `password: ***`,
		"read password: 403 Forbidden":       "read password: 403 Forbidden",
		"db-password: 10.0.0.1:8200 refused": "db-password: 10.0.0.1:8200 refused",

		`{\n  \"password\": \"abc\"\n}`:                `{\n  \"password\": ***\n}`,
		`{"db password":"cut sh`:                       `{"db password":***`,
		`invalid: "example.test/token": "abc"`:         `invalid: "example.test/token": ***`,
		`key "db-password": not found`:                 `key "db-password": not found`,
		"with password: s3cret: access denied":         "with password: *** access denied",
		`{"msg":"bad password: a1b","code":"x"}`:       `{"msg":"bad password: ***","code":"x"}`,
		"user:u,password:s3c:ret,host:h":               "user:u,password:***,host:h",
		"read password: 403, retry":                    "read password: 403, retry",
		"redis://h:6379,password=p@ss":                 "redis://h:6379,password=***",
		`bad password: \"s3cret\"`:                     `bad password: ***`,
		`password: "s3cr`:                              `password: ***`,
		`Post "https://h/token": 401 Unauthorized`:     `Post "https://h/token": 401 Unauthorized`,
		"read password: https://vault:8200/v1 refused": "read password: https://vault:8200/v1 refused",
	} {
		if got := text.WithoutPasswords(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
