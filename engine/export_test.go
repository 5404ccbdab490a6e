package engine

// WithTinyBatches makes a few tuples take the paths of many: several workers, joins that pause, and tables beyond the caches.
func (o Options) WithTinyBatches() Options {
	o.grain, o.batchRows, o.nearBytes = 1, 3, 1
	return o
}
