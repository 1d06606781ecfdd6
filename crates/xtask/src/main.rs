//! The project's chores: `cargo xtask help`.

mod benchmarks;
mod checks;
mod install;
mod page;
mod shell;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what is missing, then run every linter and every test
    Test,
    /// Run only the formatters' checks, the linters and the type checker
    Lint,
    /// Time weldscope beside its peers. The first run installs them
    Compare {
        /// For benches/compare.py, such as headline
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Check the shaders on this computer's GPU, and time them beside PyTorch
    Gpu,
    /// Run another script of the benches folder
    Measure {
        /// Such as detection, tracking, teaching, watch or new_camera
        script: String,
        /// Its arguments
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Build the static page
    Web {
        /// The folder to write it to
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Build the page, and serve it on this computer
    Serve {
        /// The port
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => checks::lint().and_then(|()| checks::test()),
        Task::Lint => checks::lint(),
        Task::Compare { args } => benchmarks::script("compare", &args),
        Task::Gpu => benchmarks::gpu(),
        Task::Measure { script, args } => benchmarks::script(&script, &args),
        Task::Web { out } => page::build(&out.unwrap_or_else(page::default_folder)).map(drop),
        Task::Serve { port } => page::serve(port),
    }
}
