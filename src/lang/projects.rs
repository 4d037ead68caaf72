//! The projects of a build, which bound what a name can mean.

#[derive(Default)]
pub struct Projects {}
