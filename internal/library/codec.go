package library

import "encoding/binary"

// codec is a compact encoding that reads without copying. Every list starts by loading all entries, and
// columns or JSON would take ten times as long.
type codec struct {
	reading bool
	in      string
	out     []byte
	// broken is set when in ends too soon.
	broken bool
}

func (c *codec) number[T ~int | ~int64 | ~uint64](n *T) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}
	var value uint64
	for i := range min(len(c.in), binary.MaxVarintLen64) {
		value |= uint64(c.in[i]&0x7f) << (7 * i)
		if c.in[i] < 0x80 {
			*n, c.in = T(value), c.in[i+1:]
			return
		}
	}
	c.in, c.broken = "", true
}

// count codes how many things follow. Each takes a byte at least, which bounds a damaged count.
func (c *codec) count(n int) int {
	if c.number(&n); c.reading && (n < 0 || n > len(c.in)) {
		c.in, c.broken = "", true
		return 0
	}
	return n
}

func (c *codec) length[T any](list *[]T) int {
	n := c.count(len(*list))
	if c.reading && n > 0 {
		*list = make([]T, n)
	}
	return n
}

func (c *codec) text(s *string) {
	if n := c.count(len(*s)); c.reading {
		*s, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *s...)
	}
}

func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if c.number(&bits); c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}
