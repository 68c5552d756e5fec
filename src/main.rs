/// It takes memory from the system in large pages, which spares a bundle's run most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kubemortem::run_command_line()
}
