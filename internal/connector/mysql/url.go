package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const connectTimeout = 15 * time.Second

// parseURL reads mysql://user:password@host:port/database?parameters. Its errors quote nothing that may be a password.
func parseURL(databaseURL string) (*mysql.Config, error) {
	// A password with a bare /, ? or # spills into the other parts.
	u, err := url.Parse(databaseURL)
	if err != nil || u.Opaque != "" || strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return nil, errors.New("the MySQL URL is malformed; write characters such as / # ? @ % in a password as %2F %23 %3F %40 %25")
	}
	config := mysql.NewConfig()
	config.DBName = strings.TrimPrefix(u.Path, "/")
	if config.DBName == "" {
		return nil, errors.New("the MySQL URL names no database; write mysql://user@host/database")
	}
	password, given := u.User.Password()
	if !given {
		password = os.Getenv("MYSQL_PWD")
	}
	config.User = u.User.Username()
	config.Passwd = password
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.Timeout = connectTimeout
	config.ClientFoundRows = true // an update that changes nothing has still found its row
	config.MaxAllowedPacket = 0   // ask the server
	config.Logger = &mysql.NopLogger{}
	if err := config.Apply(mysql.TinyInt1IsBool(false)); err != nil { // it would make 2 and 1 alike
		return nil, err
	}
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errors.New("the parameters of the MySQL URL are malformed")
	}
	return config, applyParameters(config, parameters)
}

// otherSpellings are the names that MySQL's own client, and the Go driver, have for the parameters.
var otherSpellings = map[string]string{
	"ssl-mode": "tls", "ssl-ca": "tls-ca", "ssl-cert": "tls-cert", "ssl-key": "tls-key", "allowCleartextPasswords": "cleartext",
}

func applyParameters(config *mysql.Config, parameters url.Values) error {
	given := map[string]string{}
	for _, spelling := range slices.Sorted(maps.Keys(parameters)) {
		name := cmp.Or(otherSpellings[spelling], spelling)
		switch name {
		case "socket", "tls", "tls-ca", "tls-cert", "tls-key", "cleartext":
		case "charset", "parseTime": // other programs' URLs carry these, and Sverka sets both itself
			continue
		default:
			return fmt.Errorf("the MySQL URL has the unknown parameter %q; known are socket, tls, tls-ca, tls-cert, tls-key and cleartext", name)
		}
		for _, value := range parameters[spelling] {
			if earlier, twice := given[name]; twice && earlier != value {
				return fmt.Errorf("the MySQL URL gives %s twice", name)
			}
			given[name] = value
		}
	}
	if given["socket"] != "" {
		config.Net = "unix"
		config.Addr = given["socket"]
	}
	return configureTLS(config, given)
}

// Identity is the address and database that a URL names, with no credentials.
func Identity(databaseURL string) (string, error) {
	config, err := parseURL(databaseURL)
	if err != nil {
		return "", err
	}
	if config.Net == "tcp" {
		config.Addr = strings.ToLower(config.Addr)
	}
	return config.Addr + "/" + config.DBName, nil
}
