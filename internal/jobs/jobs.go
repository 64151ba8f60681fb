// Package jobs runs a graph of jobs, those that do not depend on each other at the same time.
package jobs

import (
	"cmp"
	"context"
	"sync"
)

// Job is a piece of work in a Graph.
type Job struct {
	run   func(context.Context) error
	needs []*Job
	done  chan struct{}
	err   error
}

// Wait waits for the job, and returns its error or that of the need that kept it from running.
func (j *Job) Wait() error {
	<-j.done
	return j.err
}

// WaitAll waits for each job in turn, until one has failed.
func WaitAll(jobs []*Job) error {
	for _, job := range jobs {
		if err := job.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// Done is closed when the job has finished or will never run.
func (j *Job) Done() <-chan struct{} { return j.done }

// Graph is a set of jobs. It has no cycles, since a job's needs are added before it.
type Graph struct {
	jobs []*Job
}

// Add adds a job that runs once all of its needs have succeeded.
func (g *Graph) Add(run func(context.Context) error, needs ...*Job) *Job {
	job := &Job{run: run, needs: needs, done: make(chan struct{})}
	g.jobs = append(g.jobs, job)
	return job
}

// Run runs the jobs and waits for them all. A failure stops only the jobs that need the failed one,
// so that one run reports the errors of every file.
func (g *Graph) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, job := range g.jobs {
		running.Go(func() {
			defer close(job.done)
			job.err = job.runAfterNeeds(ctx)
		})
	}
	running.Wait()
}

func (j *Job) runAfterNeeds(ctx context.Context) error {
	if err := cmp.Or(WaitAll(j.needs), ctx.Err()); err != nil {
		return err
	}
	return j.run(ctx)
}
