# Rules for the dependencies that rosdep's public list lacks; docs/install.md says how to add them.
python3-apsw-pip: {"*": {pip: {packages: [apsw]}}}
python3-cyclonedds-unitree-pip: {"*": {pip: {packages: [cyclonedds==0.10.2]}}}
python3-jax-pip: {"*": {pip: {packages: [jax]}}}
python3-mcap-pip: {"*": {pip: {packages: [mcap]}}}
python3-msgspec-pip: {"*": {pip: {packages: [msgspec]}}}
python3-onnx-pip: {"*": {pip: {packages: [onnx]}}}
python3-optax-pip: {"*": {pip: {packages: [optax]}}}
python3-unitree-sdk2py-pip: {"*": {pip: {packages: [unitree-sdk2py-dimos==1.0.3]}}}
python3-viser-pip: {"*": {pip: {packages: [viser]}}}
python3-zstandard-pip: {"*": {pip: {packages: [zstandard]}}}
