/* Kernels at and beyond what a card can run. Each module is built with one of these macros. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void plain(global int *out, local int *scratch)
{
    scratch[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[0];
}

#ifdef REQUIRED_GROUP
__attribute__((reqd_work_group_size(REQUIRED_GROUP, 1, 1)))
#endif
#ifdef SUB_GROUP
__attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#endif
kernel void special(global int *out, local int *scratch)
{
#ifdef LOCAL_KIB
    local int fixed[LOCAL_KIB * 256];
    fixed[out[0]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[0] = fixed[out[1]];
#endif
#ifdef DOUBLES
    scratch[0] = (int)(out[0] * 0.1 + 1e-9);
#endif
    out[get_global_id(0)] = scratch[0];
}
