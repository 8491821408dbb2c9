package rig

import "github.com/shirou/gopsutil/v4/process"

// Tree returns the process and all its descendants, or nothing once it has ended.
func (p *Process) Tree() []*process.Process {
	select {
	case <-p.exited:
		return nil // its id may be another's by now
	default:
	}
	root, err := process.NewProcess(int32(p.Pid()))
	if err != nil {
		return nil
	}
	tree := []*process.Process{root}
	for i := 0; i < len(tree); i++ {
		children, _ := tree[i].Children() // one that has just ended has none
		tree = append(tree, children...)
	}
	return tree
}

// killOrphans ends what outlived the process, which would go on writing to folders that are being removed.
func (p *Process) killOrphans() {
	for _, member := range p.family {
		// IsRunning compares start times, so a reused id is left alone.
		if running, _ := member.IsRunning(); running {
			_ = member.Kill()
		}
	}
}
