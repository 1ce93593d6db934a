//! What a web page has in place of threads and files. The other half is `web/host.js`.

pub mod files;
pub mod tasks;
