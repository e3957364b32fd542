import * as z from 'zod/mini';
import { setting, table } from './field.ts';

const amount = z.number().check(z.positive());

export const checkpointSettings = {
  checkpoints: table({
    keep: setting(z.int().check(z.positive()), 200, 'How many checkpoints of a project are kept.'),
    keep_days: setting(amount, 30, 'Checkpoints older than this are dropped.'),
    quota_mb: setting(amount, 4096, "Disk for one project's checkpoints. Past it, the oldest are dropped."),
    data_copy_mb: setting(amount, 512, 'How much ignored data is copied, where the disk cannot clone it.'),
    data_quota_mb: setting(amount, 4096, 'Disk for copies of ignored data that has since been changed or deleted.'),
    max_file_mb: setting(amount, 100, 'A larger file is listed with the ignored data, and not copied.'),
    max_files: setting(z.int().check(z.positive()), 300_000, 'A project with more files gets no checkpoints.'),
    max_tree_mb: setting(amount, 2048, 'A project whose files add up to more gets no checkpoints.'),
  }),
};
