//! Compiles the protobuf schemas without needing `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let schemas = protox::compile(
        ["handshake.proto", "lobby.proto", "lockstep.proto", "token.proto"],
        ["proto"],
    )?;
    prost_build::compile_fds(schemas)?;
    Ok(())
}
