//! How much more memory this process can have.

use std::fs;
use std::path::Path;

/// In bytes: the least that its resource limits, its control groups and the machine leave it.
/// Swap does not count, since a game that swaps has stopped.
pub(crate) fn available() -> u64 {
    available_under(Path::new("/"))
}

fn available_under(root: &Path) -> u64 {
    let read = |name: &str| fs::read_to_string(root.join(name)).unwrap_or_default();
    let (limits, status) = (read("proc/self/limits"), read("proc/self/status"));
    let left = |limit: Option<u64>, used| {
        limit.map(|limit| limit.saturating_sub(field(&status, used).unwrap_or(0) << 10))
    };
    let meminfo = read("proc/meminfo");
    let machine = |name| field(&meminfo, name).map(|kib| kib << 10);
    let is_strict = read("proc/sys/vm/overcommit_memory").starts_with('2');
    let bounds = [
        left(field(&limits, "Max address space"), "VmSize:"),
        left(field(&limits, "Max data size"), "VmData:"),
        left_to_address(usize::MAX as u64, field(&status, "VmSize:").unwrap_or(0) << 10),
        // The Pandora's kernel is older than `MemAvailable`.
        machine("MemAvailable:")
            .or_else(|| Some(machine("MemFree:")? + machine("Buffers:")? + machine("Cached:")?)),
        (machine("CommitLimit:").zip(machine("Committed_AS:")).filter(|_| is_strict))
            .map(|(limit, used)| limit.saturating_sub(used)),
        read("proc/self/cgroup").lines().filter_map(|line| left_in_cgroup(root, line)).min(),
    ];
    bounds.into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// The kernel keeps a quarter of a 32-bit address space. Under qemu-user, the size is the emulator's, and says nothing.
fn left_to_address(highest: u64, used: u64) -> Option<u64> {
    (used <= highest).then(|| (highest / 4 * 3).saturating_sub(used))
}

/// `line` is `ID:CONTROLLERS:PATH`. Every group above the process's own limits it too.
fn left_in_cgroup(root: &Path, line: &str) -> Option<u64> {
    let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
    let (mount, [limit, usage], caches) = match controllers {
        "" => ("", ["memory.max", "memory.current"], ["active_file ", "inactive_file "]),
        "memory" => (
            "memory",
            ["memory.limit_in_bytes", "memory.usage_in_bytes"],
            ["total_active_file ", "total_inactive_file "],
        ),
        _ => return None,
    };
    let mount = root.join("sys/fs/cgroup").join(mount);
    let left = |group: &Path| {
        let read = |name| fs::read_to_string(mount.join(group).join(name)).unwrap_or_default();
        let (limit, usage) = (field(&read(limit), "")?, field(&read(usage), "")?);
        // The kernel drops cached files before it kills.
        let stat = read("memory.stat");
        let cached = caches.iter().filter_map(|name| field(&stat, name)).sum();
        Some(limit.saturating_sub(usage.saturating_sub(cached)))
    };
    Path::new(path.trim_start_matches('/')).ancestors().filter_map(left).min()
}

/// The number that follows `name` at the start of a line. `None` for a word, such as `unlimited`.
fn field(text: &str, name: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_ascii_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emulators_own_size_does_not_use_up_a_32_bit_address_space() {
        let left =
            |mib: u64| left_to_address(u32::MAX.into(), mib << 20).map(|it| it.div_ceil(1 << 20));
        assert_eq!([left(72), left(3500), left(4300)], [Some(3000), Some(0), None]);
    }

    #[test]
    fn the_tightest_of_the_machine_the_limits_and_the_control_groups_counts() {
        let root = tempfile::tempdir().unwrap();
        let after = |files: &[(&str, &str)]| {
            for (name, text) in files {
                fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
                fs::write(root.path().join(name), text).unwrap();
            }
            available_under(root.path()) >> 10
        };
        assert!(after(&[]) > 2 << 20);
        let old = "MemFree: 700 kB\nBuffers: 90 kB\nSwapCached: 5 kB\nCached: 110 kB\n";
        assert_eq!(after(&[("proc/meminfo", old)]), 900);
        let new = format!("{old}MemAvailable: 800 kB\nCommitLimit: 950 kB\nCommitted_AS: 200 kB");
        assert_eq!(after(&[("proc/meminfo", &new)]), 800);
        assert_eq!(after(&[("proc/sys/vm/overcommit_memory", "2\n")]), 750);
        let limits =
            "Max data size  unlimited  unlimited  bytes\nMax address space  819200  unlimited";
        let status = ("proc/self/status", "VmSize:\t 100 kB\nVmData:\t 50 kB\n");
        assert_eq!(after(&[("proc/self/limits", limits), status]), 700);
        assert_eq!(after(&[("proc/self/limits", "Max data size  716800  716800  bytes")]), 650);
        let version_2 = [
            ("proc/self/cgroup", "0::/games/ours\n"),
            ("sys/fs/cgroup/games/ours/memory.max", "max\n"),
            ("sys/fs/cgroup/games/memory.max", "614400\n"),
            ("sys/fs/cgroup/games/memory.current", "409600\n"),
            ("sys/fs/cgroup/games/memory.stat", "inactive_file 204800\nactive_file 102400\n"),
        ];
        assert_eq!(after(&version_2), 500);
        // A container sees its own group at the top, under the host's name for it.
        let version_1 = [
            ("proc/self/cgroup", "5:cpu:/\n4:memory:/host/name\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "409600\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "102400\n"),
        ];
        assert_eq!(after(&version_1), 300);
    }
}
