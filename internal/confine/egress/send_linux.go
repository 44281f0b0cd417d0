package egress

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Bounds on what is copied for one message. A stream takes the rest in its next call, and no datagram is so long.
const maxData, maxControl, maxParts = 4 << 20, 64 << 10, 1024

// The sizes of the kernel's msghdr and iovec.
const headerSize, partSize = 56, 16

// message is a copy of what a thread wants to send.
type message struct{ address, data, control []byte }

// send answers sendto, sendmsg and sendmmsg. Of several messages it sends the first, as the kernel may do too.
func (c *call) send() (int, error) {
	if c.isAlone && (!c.isInternet() || c.kind == unix.SOCK_STREAM) {
		return 0, errGoOn // whatever address it gives, such a socket cannot send to another host
	}
	switch {
	case c.number == unix.SYS_SENDTO:
		return c.sendTo()
	case c.number == unix.SYS_SENDMSG:
		return c.sendMessage(c.args[2])
	case uint32(c.args[2]) == 0:
		return 0, nil
	}
	size, err := c.sendMessage(c.args[3])
	if err != nil {
		return 0, err
	}
	if !c.stillWaits() {
		return 0, unix.ESRCH
	}
	return 1, c.transfer(unix.ProcessVMWritev, c.args[1]+headerSize, binary.NativeEndian.AppendUint32(nil, uint32(size)))
}

func (c *call) sendTo() (size int, err error) {
	var m message
	m.data, err = c.read(c.args[1], min(c.args[2], maxData))
	if err == nil && uint32(c.args[5]) > 0 {
		m.address, err = c.readAddress(c.args[4], uint32(c.args[5]))
	}
	if err != nil {
		return 0, err
	}
	return c.deliver(m, c.args[3])
}

func (c *call) sendMessage(flags uint64) (int, error) {
	m, err := c.readMessage(c.args[1])
	if err != nil {
		return 0, err
	}
	return c.deliver(m, flags)
}

func (c *call) readMessage(at uint64) (m message, err error) {
	header, err := c.read(at, headerSize)
	if err != nil {
		return m, err
	}
	word := func(data []byte, n uint64) uint64 { return binary.NativeEndian.Uint64(data[8*n:]) }
	addressAt, addressSize := word(header, 0), uint32(word(header, 1))
	partsAt, count := word(header, 2), word(header, 3)
	controlAt, controlSize := word(header, 4), word(header, 5)
	if count > maxParts || controlSize > maxControl {
		return m, unix.EMSGSIZE
	}
	parts, err := c.read(partsAt, count*partSize)
	if err != nil {
		return m, err
	}
	for n := range count {
		data, err := c.read(word(parts, 2*n), min(word(parts, 2*n+1), uint64(maxData-len(m.data))))
		if err != nil {
			return m, err
		}
		m.data = append(m.data, data...)
	}
	if addressAt != 0 && addressSize > 0 {
		m.address, err = c.readAddress(addressAt, addressSize)
	}
	if err == nil {
		m.control, err = c.read(controlAt, controlSize)
	}
	return m, err
}

// ownControl builds the message's control data anew, with our numbers for the descriptors that it passes.
// The kernel is thus given nothing that it could read in another way than we did.
func (c *call) ownControl(theirs []byte) (control []byte, err error) {
	for len(theirs) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(theirs)
		if err != nil {
			return nil, unix.EINVAL
		}
		whole := make([]byte, unix.CmsgSpace(len(data)))
		copy(whole, theirs[:header.Len])
		theirs, data = rest, whole[unix.SizeofCmsghdr:header.Len]
		switch [2]int32{header.Level, header.Type} {
		case [2]int32{unix.SOL_SOCKET, unix.SCM_CREDENTIALS}:
			continue // the kernel would refuse another's, and adds ours
		case [2]int32{unix.SOL_IP, unix.IP_RETOPTS}, [2]int32{unix.SOL_IPV6, unix.IPV6_RTHDR},
			[2]int32{unix.SOL_IPV6, unix.IPV6_2292RTHDR}:
			return nil, unix.EPERM // a route by way of another host
		case [2]int32{unix.SOL_SOCKET, unix.SCM_RIGHTS}:
			for ; len(data) >= 4; data = data[4:] {
				ours, err := c.take(int32(binary.NativeEndian.Uint32(data)))
				if err != nil {
					return nil, err
				}
				binary.NativeEndian.PutUint32(data, uint32(ours))
			}
		}
		control = append(control, whole...)
	}
	return control, nil
}

func (c *call) deliver(m message, flags uint64) (size int, err error) {
	m.control, err = c.ownControl(m.control)
	if err == nil && m.address != nil && c.kind != unix.SOCK_STREAM {
		m.address, err = c.judge(m.address)
	}
	if err != nil {
		return 0, err
	}
	part := unix.Iovec{Base: unsafe.SliceData(m.data)}
	part.SetLen(len(m.data))
	header := unix.Msghdr{
		Name: unsafe.SliceData(m.address), Namelen: uint32(len(m.address)),
		Iov: &part, Iovlen: 1, Control: unsafe.SliceData(m.control),
	}
	header.SetControllen(len(m.control))
	ourFlags := uintptr(flags&^unix.MSG_ZEROCOPY | unix.MSG_NOSIGNAL) // our copy of the data does not last
	size, err = c.perform(func() (uintptr, unix.Errno) {
		sent, _, errno := unix.Syscall(unix.SYS_SENDMSG, uintptr(c.socket), uintptr(unsafe.Pointer(&header)), ourFlags)
		return sent, errno
	})
	if errors.Is(err, unix.EPIPE) && flags&unix.MSG_NOSIGNAL == 0 && c.kind == unix.SOCK_STREAM {
		_ = unix.PidfdSendSignal(c.process, unix.SIGPIPE, nil, 0) // as the kernel would have
	}
	return size, err
}
