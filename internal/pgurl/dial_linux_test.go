package pgurl

import (
	"net"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func dialOwnListener(t *testing.T, network, address, text string) (net.Conn, error) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), network, address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	config, err := Parse(text)
	require.NoError(t, err)
	conn, err := config.ConnConfig.DialFunc(t.Context(), network, listener.Addr().String())
	if err == nil {
		t.Cleanup(func() { require.NoError(t, conn.Close()) })
	}
	return conn, err
}

func TestTheSocketGetsTheURLsOptions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		parameters          string
		level, option, want int
	}{
		{"", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1},
		{"keepalives=0", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 0},
		{"keepalives_idle=31", unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, 31},
		{"keepalives_interval=7", unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, 7},
		{"keepalives_count=3", unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 3},
		{"tcp_user_timeout=4000", unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 4000},
	} {
		conn, err := dialOwnListener(t, "tcp", "127.0.0.1:0", "postgres://127.0.0.1/shop?"+c.parameters)
		require.NoError(t, err)
		require.NoError(t, withDescriptor(conn.(*net.TCPConn), func(fd int) error {
			got, err := unix.GetsockoptInt(fd, c.level, c.option)
			require.Equal(t, c.want, got, c.parameters)
			return err
		}))
	}
}

func TestRequirepeerChecksWhoListens(t *testing.T) {
	t.Parallel()
	me, err := user.Current()
	require.NoError(t, err)
	folder := t.TempDir()
	_, err = dialOwnListener(t, "unix", filepath.Join(folder, "a"), "postgres://%2Frun/shop?requirepeer="+me.Username)
	require.NoError(t, err)
	_, err = dialOwnListener(t, "unix", filepath.Join(folder, "b"), "postgres://%2Frun/shop?requirepeer=another")
	require.ErrorContains(t, err, "the server runs as")
}
